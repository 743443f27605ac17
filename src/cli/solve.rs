//! `regret solve`

use super::study::{StudyArgs, ThreadArgs};
use super::{print, progress};
use crate::error::Result;
use crate::report;
use crate::results::Goal;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  regret solve ab-test.toml --for lift --between 0.01 0.2 --so-that \"power = 0.8\"
  regret solve ab-test.toml --for days --between 7 56 --so-that \"power = 80%\" --json

SPEC must be TOML. A plan with `false_positives` is calibrated again wherever the variable changes its nulls.")]
pub struct Args {
    #[command(flatten)]
    study: StudyArgs,
    /// The entry of [variables] to solve for
    #[arg(long = "for", value_name = "VARIABLE")]
    variable: String,
    /// The range in which to look
    #[arg(long, required = true, num_args = 2, value_names = ["LOW", "HIGH"], allow_negative_numbers = true)]
    #[arg(action = clap::ArgAction::Set, value_parser = number)]
    between: Vec<f64>,
    /// A column of the summary, and its target
    #[arg(long, value_name = "MEASURE = TARGET", value_parser = equation)]
    so_that: (String, f64),
    #[command(flatten)]
    threads: ThreadArgs,
    /// Print a record for each cell as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let goal = Goal::new(&args.variable, [args.between[0], args.between[1]], &args.so_that.0, args.so_that.1);
    let solutions = progress::shown(args.threads.runner()).solve(&args.study.spec()?, &goal)?;
    print(if args.json {
        format!("{:#}\n", serde_json::json!(solutions))
    } else {
        report::solutions(&goal, &solutions)
    })
}

/// Takes 0.8, 80%, 20_000 and 2e4.
fn number(text: &str) -> Result<f64, &'static str> {
    let digits = text.trim().replace('_', "");
    let (digits, unit) = digits.strip_suffix('%').map_or((&*digits, 1.0), |digits| (digits.trim(), 100.0));
    digits.parse::<f64>().map(|number| number / unit).map_err(|_| "write a number, such as 0.8")
}

fn equation(text: &str) -> Result<(String, f64), &'static str> {
    let parts = text.split_once('=').filter(|(measure, _)| !measure.ends_with('<'));
    let (measure, target) = parts.ok_or("write a measure and its target, as in \"power = 0.8\"")?;
    Ok((measure.trim_end_matches('>').into(), number(target.trim_start_matches('='))?))
}
