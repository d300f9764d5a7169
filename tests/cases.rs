//! Small inputs that stand for faults in public bug reports, and for correct text that tools wrongly changed.
//!
//! Each row of `cases/cases.json` is a test. `check` must report one of `codes`, first on `line` if that is given; an
//! empty list means no error or warning, and null that `check` is not judged. `fix` says how `NAME.in` comes back, and
//! `never` lists text that the result must not hold.

use std::fs;

use libtest_mimic::{Arguments, Trial};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Case {
    name: String,
    codes: Option<Vec<String>>,
    line: Option<u64>,
    fix: Expected,
    #[serde(default)]
    never: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Expected {
    /// `NAME.want`.
    Default,
    /// `NAME.want`, or unchanged.
    Safe,
    /// Unchanged by default, and `NAME.want` with `--all`.
    All,
    Unchanged,
    /// Part of the text is lost, or there are several right spellings.
    Any,
}

fn run(arguments: &[&str], input: &[u8]) -> std::process::Output {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_mojiscope"));
    command.args(arguments).write_stdin(input).output().unwrap()
}

impl Case {
    fn read(&self, extension: &str) -> Vec<u8> {
        fs::read(format!("tests/cases/{}.{extension}", self.name)).unwrap()
    }

    fn test_fix(&self) {
        let input = self.read("in");
        let fixed = run(&["fix"], &input).stdout;
        let unmarked = fixed.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&fixed);
        match self.fix {
            Expected::Default => assert_eq!(unmarked, self.read("want")),
            Expected::Safe => assert!(fixed == input || unmarked == self.read("want")),
            Expected::All => {
                assert_eq!(fixed, input);
                assert_eq!(run(&["fix", "--all"], &input).stdout, self.read("want"));
            }
            Expected::Unchanged => assert_eq!(fixed, input),
            Expected::Any => {}
        }
        for invented in &self.never {
            assert!(!String::from_utf8_lossy(&fixed).contains(invented));
        }
        assert_eq!(
            run(&["fix"], &fixed).stdout,
            fixed,
            "a second run changed it"
        );
    }

    fn test_check(&self, codes: &[String]) {
        let check = run(&["check", "--format", "json"], &self.read("in"));
        let report = String::from_utf8(check.stdout).unwrap();
        if codes.is_empty() {
            return assert!(check.status.success(), "{report}");
        }
        let rows = report
            .lines()
            .map(|row| serde_json::from_str::<Value>(row).unwrap());
        let wanted = rows.filter(|row| codes.iter().any(|code| row["code"] == **code));
        let first_line = wanted.filter_map(|row| row["line"].as_u64()).min();
        assert!(first_line.is_some(), "{report}");
        assert!(self.line.is_none() || self.line == first_line, "{report}");
    }
}

fn main() {
    let cases: Vec<Case> = serde_json::from_str(include_str!("cases/cases.json")).unwrap();
    let trial = |case: Case| {
        Trial::test(case.name.clone(), move || {
            case.test_fix();
            if let Some(codes) = &case.codes {
                case.test_check(codes);
            }
            Ok(())
        })
    };
    let trials = cases.into_iter().map(trial).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
