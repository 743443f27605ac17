//! `regret init`: a commented spec to start from.

use crate::error::{Error, Result};
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

const TEMPLATE: &str = include_str!("init.toml");

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  regret init
  regret init slots.toml")]
pub struct Args {
    /// Where to write the spec. A file that exists is never replaced
    #[arg(default_value = "study.toml")]
    file: PathBuf,
}

pub fn run(Args { file }: Args) -> Result<()> {
    let shown = file.to_string_lossy();
    File::create_new(&file).and_then(|mut file| file.write_all(TEMPLATE.as_bytes())).map_err(|error| {
        Error::Input(match error.kind() {
            ErrorKind::AlreadyExists => format!("{shown} exists already: give another name, or delete it"),
            _ => format!("cannot write {shown}: {error}"),
        })
    })?;
    super::tell(format_args!(
        "Wrote {shown}. Next: regret run {}",
        shlex::try_quote(&shown).unwrap_or_default()
    ));
    Ok(())
}
