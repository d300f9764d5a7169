//! The name of a file, a folder or a member, as a text of one line.

use std::io;
use std::ops::ControlFlow;

use super::Engine;
use crate::diagnose::{Assumption, Cause, Code, Codes, Policy};
use crate::format::Format;
use crate::rewrite::Plan;
use crate::scan::Finding;
use crate::source::{Block, Input};

/// Nearly every name is, and takes no more work.
pub fn is_plain(name: &[u8]) -> bool {
    name.iter().all(|byte| matches!(byte, b' '..=b'~'))
}

fn engine(name: &[u8], policy: &Policy) -> Engine<'static> {
    let policy = Policy {
        // A name in UTF-8 stays so, whatever the encoding of the contents.
        assumption: match policy.assumption {
            Assumption::Exactly(encoding) | Assumption::Utf8Or(encoding)
                if !encoding.is_unicode() && encoding.keeps_ascii() =>
            {
                Assumption::Utf8Or(encoding)
            }
            _ => Assumption::Detect,
        },
        codes: policy
            .codes
            .without(Codes::of(&[Code::Binary, Code::Declaration])),
        format: Some(Format::Text),
        is_live: false,
        ..policy.clone()
    };
    Engine::new(Input::from_bytes(name), policy)
}

/// `has_twin` if another name beside it differs only in its normalization.
pub fn findings(name: &[u8], has_twin: bool, policy: &Policy) -> io::Result<Vec<Finding>> {
    let mut findings = Vec::new();
    engine(name, policy).check(|finding| {
        findings.push(Finding {
            is_in_name: true,
            ..finding
        });
        ControlFlow::Continue(())
    })?;
    if has_twin
        && policy
            .codes
            .without(policy.ignored)
            .has(Code::Normalization)
    {
        let twin = Finding::about_source(
            Cause::TwinName,
            &Block::whole(name.into()),
            name.len() as u64,
        );
        findings.push(Finding {
            is_in_name: true,
            ..twin
        });
    }
    Ok(findings)
}

/// The name with its repairs made, and whether an error remains in that.
pub fn repaired(name: &[u8], policy: &Policy, plan: &Plan) -> io::Result<(Vec<u8>, bool)> {
    let mut repaired = Vec::new();
    let outcome = engine(name, policy).fix(plan, &mut repaired)?;
    Ok((repaired, outcome.remaining_errors() > 0))
}
