//! Waiting until what was written is on the disk.

use std::fs::File;
use std::io;
use std::path::Path;

pub fn sync(file: &File) -> io::Result<()> {
    match file.sync_data() {
        // On macOS this asks for `F_FULLFSYNC`, which network file systems do not have.
        #[cfg(unix)]
        Err(error) if is_unsupported(&error) => match rustix::fs::fsync(file).map_err(io::Error::from) {
            Err(error) if is_unsupported(&error) => Ok(()),
            outcome => outcome,
        },
        outcome => outcome,
    }
}

/// Makes the renames in a folder last. Windows cannot open a folder as a file, and journals renames itself.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) { sync(&File::open(path)?) } else { Ok(()) }
}

#[cfg(unix)]
fn is_unsupported(error: &io::Error) -> bool {
    use rustix::io::Errno;
    let unsupported = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOSYS, Errno::INVAL, Errno::NOTTY];
    Errno::from_io_error(error).is_some_and(|errno| unsupported.contains(&errno))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_synced_is_no_error() {
        let pipe = File::from(std::os::fd::OwnedFd::from(io::pipe().unwrap().1));
        assert!(pipe.sync_data().is_err());
        sync(&pipe).unwrap();
    }
}
