//! What a page of the manual holds that can be checked.

use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

#[derive(Default)]
pub struct Page {
    pub path: PathBuf,
    pub blocks: Vec<Block>,
    pub links: Vec<String>,
    pub anchors: Vec<String>,
}

pub struct Block {
    pub line: usize,
    pub language: String,
    pub text: String,
}

impl Page {
    pub fn read(path: &Path) -> Self {
        Self::parse(path, &std::fs::read_to_string(path).unwrap())
    }

    pub fn parse(path: &Path, source: &str) -> Self {
        let mut page = Self {
            path: path.to_owned(),
            ..Self::default()
        };
        let mut text = String::new();
        let mut language = String::new();
        for (event, span) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    text.clear();
                    language = if let CodeBlockKind::Fenced(name) = kind {
                        name.into_string()
                    } else {
                        String::new()
                    };
                }
                Event::Text(part) | Event::Code(part) => text.push_str(&part),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::End(TagEnd::CodeBlock) => {
                    let line = source[..span.start].matches('\n').count() + 1;
                    page.blocks.push(Block {
                        line,
                        language: language.clone(),
                        text: text.clone(),
                    });
                }
                _ => {}
            }
        }
        page
    }

    pub fn resolves(&self, link: &str) -> bool {
        if link.starts_with("https://") {
            return true;
        }
        let (file, anchor) = link
            .split_once('#')
            .map_or((link, None), |(file, anchor)| (file, Some(anchor)));
        let target = self.path.with_file_name(file);
        match anchor.map(str::to_owned) {
            Some(anchor) if file.is_empty() => self.anchors.contains(&anchor),
            Some(anchor) => target.is_file() && Self::read(&target).anchors.contains(&anchor),
            None => target.exists(),
        }
    }
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    heading
        .to_lowercase()
        .replace(' ', "-")
        .replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
}
