//! Seeded mutations of specs, expressions and tables: each is read or refused, and none panics.
//!
//! `REGRET_FUZZ_SECONDS=600 cargo test --release fuzz` goes on for that long with each.

use crate::common::Sandbox;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use regret::{Error, Section, Spec};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

const QUICK_CASES: u64 = 3000;

/// What the readers treat specially, between `|`s.
const PIECES: &str = "[|]|{|}|(|)|,|;|=|'|\"|\\|#|.|-|^|*|e|_| |\t|\n|\r|\0|é|中|\u{feff}|\u{301}|0|1|9|1e9|1e308|\
    1e-320|nan|inf|true|[]|{}|[1, 2]|'k'|horizon|arms|min(|beta(|2020-01-01|sep=|Total|NA|yes|\"\"\"|0x7fffffffffffffff";

fn mutate(sample: &[u8], rng: &mut Xoshiro256PlusPlus) -> Vec<u8> {
    let pieces: Vec<&str> = PIECES.split('|').collect();
    let mut bytes = sample.to_vec();
    for _ in 0..rng.random_range(1..4) {
        let start = rng.random_range(0..=bytes.len());
        let end = bytes.len().min(start + [0, 0, 1, 1, 3, 20].choose(rng).unwrap());
        let piece = pieces.choose(rng).unwrap().as_bytes();
        let new = match rng.random_range(0..10) {
            0 => vec![rng.random()],
            1 => piece.repeat(rng.random_range(1..1000)),
            2 | 3 => sample[rng.random_range(0..sample.len())..].iter().take(12).copied().collect(),
            4 | 5 => Vec::new(),
            _ => piece.to_vec(),
        };
        bytes.splice(start..end, new);
    }
    bytes
}

fn fuzz(samples: &[&str], read: impl Fn(&[u8]) -> regret::Result<()>) {
    samples.iter().for_each(|sample| read(sample.as_bytes()).unwrap());
    let seconds = std::env::var("REGRET_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let start = Instant::now();
    for case in (0..).take_while(|&case| case < QUICK_CASES || start.elapsed().as_secs() < seconds) {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(case);
        let bytes = mutate(samples.choose(rng).unwrap().as_bytes(), rng);
        let outcome = catch_unwind(AssertUnwindSafe(|| read(&bytes)));
        let is_plain = |message: &str| !message.contains(|c: char| c.is_control() && c != '\n');
        let is_clean = matches!(&outcome, Ok(Ok(())))
            || matches!(&outcome, Ok(Err(Error::Input(text))) if is_plain(text));
        assert!(is_clean, "case {case}: {:?} gave {outcome:?}", String::from_utf8_lossy(&bytes));
    }
}

fn small() -> Spec {
    Spec::new().trials(1)
}

#[test]
fn specs() {
    let samples = [
        "name='a'\nseed=1\ntrials=5\nhorizon=[9,99]\nrecord={from=1,to=50,times=2}\nleap=false\n[variables]\nk=[2,3]
g={from=0.1,to=0.3,step=0.1}\n[environment]\narms=[0.5,{mean='0.5-g',count='k-1',name='b'}]\nbatch=2
[[strategy]]\nkind='explore-then-commit'\nexplore_rounds='k*ceil(1/g)'\n[[strategy]]\nkind='ucb1'\nwindow=[3,4]",
        "trials=5\nhorizon=9\nrecord=[1,2]\n[[environment]]\nname='g'\nkind='gaussian'\narms=[{normal=[0,1],sd=2},1]
changes=[{after=3,arms=[0,{uniform=[0,1]}]}]\n[[environment]]\nname='b'\narms=[{beta=[1,2]},1]\ndrift=0.1
[[strategy]]\nkind='thompson'\nenvironments=['b']\npriors=[[1,2],[3,4]]\nstop_at=0.9\nstop_every=2
[[strategy]]\nkind='formula'\nindex=\"mean+1/n\"\nties='first'",
    ];
    fuzz(&samples, |bytes| Spec::parse(&String::from_utf8_lossy(bytes))?.resolve().map(drop));
}

#[test]
fn expressions() {
    let samples =
        ["ceil(k * 2.5e1 / horizon) + max(1, -arms, 3) ** 2", "abs(kl(.2, 1_0/20) - ln(sqrt(exp(k))))^-1"];
    fuzz(&samples, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        let spec = small().horizon(3).set("variables", Section::new().set("k", 2)).environment([0.0, 1.0]);
        let formula = spec.clone().strategy(Section::kind("formula").set("index", format!("mean + {text}")));
        match formula.run() {
            Err(Error::Failed(message)) if message.contains("NaN") => {}
            Ok(_) | Err(Error::Input(_)) => {}
            Err(error) => return Err(error),
        }
        spec.strategy(Section::kind("ucb1").set("c", &*text)).resolve().map(drop)
    });
}

fn fuzz_file(samples: &[&str], keys: Section) {
    let sandbox = Sandbox::new();
    let spec = small().environment(keys.set("path", sandbox.path("data").to_str().unwrap())).strategy("ucb1");
    fuzz(samples, |bytes| {
        sandbox.write("data", bytes);
        spec.resolve().map(drop)
    });
}

#[test]
fn tables() {
    let samples = [
        "A,B\n1,0\n0,1\n1,1\n",
        "Title\r\n\r\n;\"Café\";B\r\n0;0,5;TRUE\r\n1;1.234,5;0",
        "1\t0.5\n0\t-2e3\n",
    ];
    fuzz_file(&samples, Section::kind("table"));
}

#[test]
fn logs() {
    let keys =
        Section::kind("log").set("arm", "arm").set("reward", "paid").set("count", "n").set("horizon", 5);
    fuzz_file(&["arm,paid,n,note\na,1,2,\"x\ny\"\nb,0,5,\na,3,3,z\n", "n;arm;paid\n10;1;4\n20;2;0\n"], keys);
}

#[test]
fn weighted_and_filtered_logs() {
    let keys = Section::kind("log").set("arm", "arm").set("reward", "paid").set("horizon", 5);
    let keys = keys.set("propensity", "p").set("missing", "skip").set("where", Section::new().set("day", 1));
    fuzz_file(&["arm,paid,p,day\na,1,0.5,1\nb,NA,0.5,1\na,0.25,1e-3,1\nb,0,1,1\nb,x,,2\n"], keys);
}
