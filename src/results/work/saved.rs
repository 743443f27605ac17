//! Files of frames. A frame is a length, a checksum and one serialized value, so that damage is noticed.

use crate::error::{At, Error, Result};
use crate::results::disk::sync;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

const LENGTH_BYTES: usize = size_of::<u64>();
const HEAD_BYTES: u64 = (LENGTH_BYTES + blake3::OUT_LEN) as u64;

/// Where a saved value is.
#[derive(Clone)]
pub struct Saved {
    path: Arc<Path>,
    start: u64,
    length: u64,
}

impl Saved {
    /// A file's frames up to the first that is cut short, and whether they fill the whole file.
    pub fn list(path: &Path) -> io::Result<(Vec<Self>, bool)> {
        let (mut file, path) = (File::open(path)?, Arc::<Path>::from(path));
        let (size, mut start, mut frames) = (file.metadata()?.len(), 0, Vec::new());
        while let Some(room) = size.checked_sub(start + HEAD_BYTES) {
            let mut length = [0; LENGTH_BYTES];
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(&mut length)?;
            let length = u64::from_le_bytes(length);
            if length > room {
                break;
            }
            frames.push(Self { path: path.clone(), start, length });
            start += HEAD_BYTES + length;
        }
        Ok((frames, start == size))
    }

    pub fn is_sound(&self) -> bool {
        self.bytes().is_ok()
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        postcard::from_bytes(&self.bytes()?).map_err(|_| self.damaged())
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        let (mut checksum, mut bytes) = ([0; blake3::OUT_LEN], vec![0; self.length as usize]);
        let mut file = File::open(&self.path).at(&self.path)?;
        file.seek(SeekFrom::Start(self.start + LENGTH_BYTES as u64)).at(&self.path)?;
        file.read_exact(&mut checksum).and_then(|()| file.read_exact(&mut bytes)).at(&self.path)?;
        if blake3::hash(&bytes) == checksum { Ok(bytes) } else { Err(self.damaged()) }
    }

    fn damaged(&self) -> Error {
        Error::Failed(format!("{} is damaged: run the study again", self.path.display()))
    }
}

pub struct SavedWriter {
    path: Arc<Path>,
    file: BufWriter<File>,
    size: u64,
}

impl SavedWriter {
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self { path: path.into(), file: BufWriter::new(File::create_new(path).at(path)?), size: 0 })
    }

    /// The frame can be read after the next [`Self::sync`].
    pub fn append(&mut self, value: &impl Serialize) -> Result<Saved> {
        let bytes = postcard::to_stdvec(value).expect("saved work is plain data");
        let frame = Saved { path: self.path.clone(), start: self.size, length: bytes.len() as u64 };
        for part in [&frame.length.to_le_bytes()[..], blake3::hash(&bytes).as_bytes(), &bytes] {
            self.file.write_all(part).at(&self.path)?;
        }
        self.size += HEAD_BYTES + frame.length;
        Ok(frame)
    }

    pub fn sync(&mut self) -> Result<()> {
        self.file.flush().and_then(|()| sync(self.file.get_ref())).at(&self.path)
    }
}
