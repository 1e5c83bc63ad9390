//! A pack of rules, and the file that holds it.

use std::io::{self, Read};
use std::sync::Arc;

use flate2::Crc;

use crate::cases::Case;
use crate::catalogue::Catalogue;
use crate::overruns::Overruns;
use crate::rule::Rule;

const MAGIC: [u8; 8] = *b"ilthreat";
/// Raise it with any change to a stored type, to the symbols of an outline, or to the catalogue's
/// encoding.
const VERSION: u32 = 2;

#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error("it is damaged")]
    Damaged,
    #[error("it has version {0}, and this interlock reads version {VERSION}")]
    Version(u32),
    #[error("the rules cannot be indexed: {0}")]
    Build(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Cheap to clone. A pattern is compiled when a scan first needs it, and then kept.
#[derive(Clone)]
pub struct Pack(Arc<Contents>);

struct Contents {
    rules: Vec<Rule>,
    catalogue: Catalogue,
    overruns: Overruns,
}

impl Pack {
    pub(crate) fn new(rules: Vec<Rule>, catalogue: Catalogue) -> Self {
        Self(Arc::new(Contents {
            rules,
            catalogue,
            overruns: Overruns::default(),
        }))
    }

    pub fn rules(&self) -> &[Rule] {
        &self.0.rules
    }

    pub(crate) fn catalogue(&self) -> &Catalogue {
        &self.0.catalogue
    }

    pub(crate) fn overruns(&self) -> &Overruns {
        &self.0.overruns
    }

    pub fn index(&self, cases: &[Case]) -> Result<Vec<u8>, IndexError> {
        let failed = |error: postcard::Error| IndexError::Build(error.to_string());
        let rules = postcard::to_allocvec(self.rules()).map_err(failed)?;
        let cases = postcard::to_allocvec(cases).map_err(failed)?;
        let mut bytes = [MAGIC.as_slice(), &VERSION.to_le_bytes()].concat();
        for section in self
            .catalogue()
            .sections()
            .into_iter()
            .chain([rules.as_slice(), &cases])
        {
            bytes.extend((section.len() as u64).to_le_bytes());
            bytes.extend(checksum(section).to_le_bytes());
            bytes.extend(section);
        }
        Ok(bytes)
    }

    /// Stops before the cases, which a scan does not need.
    pub fn read(index: &mut impl Read) -> Result<Self, IndexError> {
        if array(index)? != MAGIC {
            return Err(IndexError::Damaged);
        }
        let version = u32::from_le_bytes(array(index)?);
        if version != VERSION {
            return Err(IndexError::Version(version));
        }
        let catalogue =
            Catalogue::from_sections([section(index)?, section(index)?, section(index)?])?;
        Ok(Self::new(
            postcard::from_bytes(&section(index)?).map_err(|_| IndexError::Damaged)?,
            catalogue,
        ))
    }

    pub fn read_with_cases(index: &mut impl Read) -> Result<(Self, Vec<Case>), IndexError> {
        let pack = Self::read(index)?;
        Ok((
            pack,
            postcard::from_bytes(&section(index)?).map_err(|_| IndexError::Damaged)?,
        ))
    }
}

fn array<const N: usize>(index: &mut impl Read) -> Result<[u8; N], IndexError> {
    let mut bytes = [0; N];
    match index.read_exact(&mut bytes) {
        Ok(()) => Ok(bytes),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(IndexError::Damaged),
        Err(error) => Err(error.into()),
    }
}

fn section(index: &mut impl Read) -> Result<Vec<u8>, IndexError> {
    let length = u64::from_le_bytes(array(index)?);
    let expected = u32::from_le_bytes(array(index)?);
    // The length is not trusted with more than this much memory up front.
    let mut bytes = Vec::with_capacity(length.min(1 << 24) as usize);
    index.take(length).read_to_end(&mut bytes)?;
    if bytes.len() as u64 == length && checksum(&bytes) == expected {
        Ok(bytes)
    } else {
        Err(IndexError::Damaged)
    }
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum()
}
