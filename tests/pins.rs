//! The seeded values have not changed. This needs no polars, so it is quick to build for another processor.
//!
//! A failure says that a value moved, and not that it is wrong. If the move is meant, raise the engine's
//! version, say so in the changelog, and run `experiments/reference.toml` into `results/reference` again.

use regret::{InstructionSet, Runner, Spec, Table};

#[test]
fn the_reference_study_has_its_stored_values_on_every_instruction_set() {
    let manifest: serde_json::Value =
        serde_json::from_str(include_str!("../results/reference/manifest.json")).unwrap();
    let spec = Spec::read("experiments/reference.toml").unwrap();
    for set in InstructionSet::available() {
        println!("Checking {}", set.name());
        let tables = Runner::new().instruction_set(set).run_plain(&spec).unwrap();
        for table in Table::ALL {
            assert_eq!(tables.get(table).hash(), manifest["values"][table.name()], "{}", table.name());
        }
    }
}

#[test]
#[cfg(target_arch = "aarch64")]
fn an_arm_processor_is_checked_with_neon() {
    assert!(InstructionSet::available().iter().any(|set| set.name() == "neon"));
}
