//! `file://` addresses, as agents write paths in some settings and transcripts.

use percent_encoding::percent_decode_str;

pub(crate) fn path_of_file_url(url: &str) -> Option<String> {
    url.strip_prefix("file://")
        .map(|path| percent_decode_str(path).decode_utf8_lossy().into_owned())
}
