//! Everything about one sequence, character or grapheme.

use super::figures::count;
use super::{Glyph, Line, Tone};
use crate::decode::{Encoding, Role, Sequence, sequences};
use crate::diagnose::search::{Chain, Step};
use crate::unicode::escape::{Syntax, hex};
use crate::unicode::normalize::Form;
use crate::unicode::{describe, grapheme, lookalike, names, notation, properties};

const LABEL_WIDTH: usize = 15;

/// The sequence of `c` in a Unicode `encoding`.
pub fn sequence_of(c: char, encoding: Encoding) -> Option<Sequence> {
    sequences(&encoding.encode(&c.to_string())?, encoding).next()
}

pub fn labelled(label: &str, value: Line, width: usize) -> Vec<Line> {
    Line::new(label, Tone::Faint)
        .padded(LABEL_WIDTH)
        .then(value)
        .wrapped(width, LABEL_WIDTH)
}

/// What the sequence is, in one line; a malformed one takes as many as its explanation needs.
pub fn headline(sequence: &Sequence, width: usize) -> Vec<Line> {
    let glyph = Line::new(Glyph::of(sequence).as_str(), Tone::of_glyph(sequence)).padded(3);
    if let Some((malformation, explanation)) = sequence.malformation().zip(sequence.explanation()) {
        return glyph
            .with(malformation.kind.name(), Tone::Error)
            .with(format!(": {explanation}"), Tone::Plain)
            .wrapped(width, 3);
    }
    let Some(c) = sequence.char() else {
        return vec![glyph.with("an escape that switches the character set", Tone::Plain)];
    };
    let title = glyph
        .with(notation(c), Tone::Accent)
        .with("  ", Tone::Plain)
        .with(sequence.name(), Tone::Strong);
    let age = properties::age(c).map(|age| format!("since {age}"));
    let facts: Vec<String> = [
        properties::category_name(c),
        properties::script_name(properties::script(c)),
    ]
    .into_iter()
    .chain(age)
    .collect();
    let fitting = (1..=facts.len())
        .rev()
        .map(|count| facts[..count].join(", "))
        .find(|facts| title.width() + 2 + facts.len() <= width);
    vec![title.flush_right(Line::new(fitting.unwrap_or_default(), Tone::Faint), width)]
}

/// Each unit with its role, and under it its bits and how they make the code point.
pub fn diagram(sequence: &Sequence, width: usize) -> Vec<Line> {
    let fits = |lines: &Vec<Line>| lines.iter().all(|line| line.width() <= width);
    let beside = |[names, bits, result]: [Line; 3]| vec![names, bits.then(result)];
    let layouts = [
        beside(diagram_parts(sequence, false)),
        beside(diagram_parts(sequence, true)),
        diagram_parts(sequence, false).into(),
    ];
    layouts
        .into_iter()
        .find(fits)
        .unwrap_or_else(|| diagram_parts(sequence, true).into())
}

fn diagram_parts(sequence: &Sequence, is_tight: bool) -> [Line; 3] {
    let units = sequence.units();
    let glyph = Tone::of_glyph(sequence);
    let mut names = Line::default();
    let mut bits = Line::default();
    let mut payloads = Line::default();
    for (index, unit) in units.iter().enumerate() {
        let role = match unit.role {
            Role::Continuation if is_tight => "cont.".into(),
            Role::Single if sequence.encoding.is_wide() => "one unit".into(),
            Role::Single if unit.value < 0x80 && !sequence.encoding.is_ebcdic() => "ASCII".into(),
            role => role.name().replace('-', " "),
        };
        let (marker, payload) = unit.split();
        let tone = Tone::Payload(index as u8);
        let byte_tone = Tone::of_byte(sequence, index * sequence.encoding.unit(), glyph);
        names = names
            .with(format!("{:01$x}", unit.value, unit.bits / 4), byte_tone)
            .with(format!(" {role}"), Tone::Plain);
        bits = bits
            .with(&marker, Tone::Faint)
            .with(if marker.is_empty() { "" } else { " " }, Tone::Plain)
            .with(&payload, tone);
        payloads = payloads
            .with(if index > 0 && !is_tight { " " } else { "" }, Tone::Plain)
            .with(payload, tone);
        let column = names.width().max(bits.width()) + 2;
        names = names.padded(column);
        bits = bits.padded(column);
    }
    let code = sequence.char().map(u32::from).or(sequence
        .malformation()
        .and_then(|malformation| malformation.spells));
    let means = if sequence.encoding == Encoding::UTF_7 {
        "base64"
    } else {
        "table"
    };
    let arrow = Line::new("→ ", Tone::Faint);
    let result = match code {
        None => Line::default(),
        Some(code) if !sequence.encoding.is_unicode() => arrow.with(
            format!("{} by the {means} of {}", notation(code), sequence.encoding),
            Tone::Plain,
        ),
        Some(code) if units.len() == 1 => arrow.with(notation(code), Tone::Strong),
        Some(code) if sequence.encoding.is_wide() => arrow
            .with(
                format!("{:#07X} + 0x10000 = ", code - 0x1_0000),
                Tone::Faint,
            )
            .with(notation(code), Tone::Strong),
        Some(code) => arrow
            .then(payloads)
            .with(" = ", Tone::Faint)
            .with(notation(code), Tone::Strong),
    };
    [names, bits, result]
}

/// `text` in hex, a code unit to a word.
pub fn units_in(text: &str, encoding: Encoding) -> String {
    let bytes = encoding.encode(text).unwrap_or_default();
    bytes
        .chunks(encoding.unit())
        .map(|unit| hex(unit).replace(' ', ""))
        .collect::<Vec<_>>()
        .join(" ")
}

/// As many of a character's other forms as fit on a line, less the one that it is in.
pub fn forms(c: char, own: Encoding, width: usize) -> Line {
    let text = c.to_string();
    let encodings = [
        ("UTF-8 ", Encoding::UTF_8),
        ("UTF-16 ", Encoding::UTF_16BE),
        ("UTF-32 ", Encoding::UTF_32BE),
    ];
    let others = encodings
        .into_iter()
        .filter(|(_, encoding)| !own.is_unicode() || encoding.unit() != own.unit());
    let forms = others.map(|(label, encoding)| {
        Line::new(label, Tone::Faint).with(units_in(&text, encoding), Tone::Plain)
    });
    let escapes =
        [Syntax::Xml, Syntax::Js, Syntax::Url].map(|syntax| Line::plain(syntax.spell(&text)));
    forms.chain(escapes).fold(Line::default(), |line, form| {
        let gap = if line.width() > 0 { "   " } else { "" };
        if line.width() + gap.len() + form.width() <= width {
            line.with(gap, Tone::Plain).then(form)
        } else {
            line
        }
    })
}

/// The grapheme that `parts` make up, if it has more than one; `current` is underlined.
pub fn grapheme_line(parts: &[Sequence], current: u64) -> Option<Line> {
    let text: String = parts.iter().flat_map(Sequence::chars).collect();
    let name = grapheme::emoji_name(&text)
        .map(|name| format!(" {name}"))
        .unwrap_or_default();
    let mut line = Line::new("in ", Tone::Faint)
        .with(&text, Tone::Strong)
        .with(name, Tone::Plain)
        .with(" =", Tone::Faint);
    for part in parts.iter().take(12) {
        let label = part
            .char()
            .map(|c| names::abbreviation(c).map_or_else(|| notation(c), str::to_owned))
            .unwrap_or_default();
        line = line.with(" ", Tone::Plain);
        line.push(
            &label,
            if part.offset == current {
                Tone::Accent
            } else {
                Tone::Plain
            },
            if part.offset == current {
                super::Emphasis::Underline
            } else {
                super::Emphasis::None
            },
        );
    }
    (parts.len() > 1).then_some(line.with(if parts.len() > 12 { " …" } else { "" }, Tone::Faint))
}

fn spelt_out(text: &str) -> String {
    text.chars().map(describe).collect::<Vec<_>>().join(" + ")
}

/// Each property of `c`, as a label and a value.
pub fn facts(c: char) -> Vec<(&'static str, String)> {
    let text = c.to_string();
    let (plane, plane_name) = properties::plane(c);
    let cells = if c.is_control() {
        "none; it is a control".into()
    } else {
        count(grapheme::width(&text) as u64, "cell")
    };
    let compatible = Form::Nfkd
        .change(c)
        .filter(|compatible| Some(compatible) != Form::Nfd.change(c).as_ref());
    let all = [
        (
            "Aliases",
            names::aliases(c)
                .filter(|alias| *alias != names::name(c))
                .collect::<Vec<_>>()
                .join(", "),
        ),
        (
            "Emoji name",
            grapheme::emoji_name(&text).unwrap_or_default().into(),
        ),
        (
            "Category",
            format!(
                "{} ({})",
                properties::category_name(c),
                properties::category_code(c)
            ),
        ),
        ("Script", properties::script_name(properties::script(c))),
        (
            "Block",
            format!(
                "{}, in plane {plane} ({plane_name})",
                properties::block_name(c)
            ),
        ),
        (
            "Age",
            properties::age(c).map_or("not assigned".into(), |age| format!("Unicode {age}")),
        ),
        (
            "Deprecated",
            if properties::is_deprecated(c) {
                "yes; the standard discourages its use".into()
            } else {
                String::new()
            },
        ),
        ("Direction", properties::bidi_name(c)),
        ("Width", cells),
        (
            "Decomposes to",
            Form::Nfd
                .change(c)
                .as_deref()
                .map(spelt_out)
                .unwrap_or_default(),
        ),
        (
            "Compatible to",
            compatible.as_deref().map(spelt_out).unwrap_or_default(),
        ),
        ("UTF-8", units_in(&text, Encoding::UTF_8)),
        ("UTF-16", units_in(&text, Encoding::UTF_16BE)),
        ("UTF-32", units_in(&text, Encoding::UTF_32BE)),
        ("XML, HTML", Syntax::Xml.spell(&text)),
        ("JS, JSON", Syntax::Js.spell(&text)),
        ("Python", Syntax::Python.spell(&text)),
        ("Rust", Syntax::Rust.spell(&text)),
        ("URL", Syntax::Url.spell(&text)),
    ];
    all.into_iter()
        .filter(|(_, value)| !value.is_empty())
        .collect()
}

/// The legacy encodings that have `c`, grouped by the bytes that they give it.
pub fn legacy_bytes(c: char) -> Vec<(String, Vec<Encoding>)> {
    let mut groups: Vec<(String, Vec<Encoding>)> = Vec::new();
    for encoding in Encoding::all().filter(|encoding| !encoding.is_unicode() && !c.is_ascii()) {
        let Some(bytes) = encoding.encode(&c.to_string()).map(|bytes| hex(&bytes)) else {
            continue;
        };
        match groups.iter_mut().find(|(known, _)| *known == bytes) {
            Some((_, encodings)) => encodings.push(encoding),
            None => groups.push((bytes, vec![encoding])),
        }
    }
    groups
}

/// What the commonest wrong decodings make of `c`.
pub fn as_mojibake(c: char) -> Vec<(String, Encoding)> {
    let garbled = |name| {
        Some((
            Step::utf8_as(Encoding::named(name)).garble(&c.to_string())?,
            Encoding::named(name),
        ))
    };
    if c.is_ascii() {
        return Vec::new();
    }
    ["windows-1252", "macintosh", "IBM437", "windows-1251"]
        .into_iter()
        .filter_map(garbled)
        .collect()
}

/// The full card of a sequence.
pub fn card(sequence: &Sequence, width: usize) -> Vec<Line> {
    let mut lines = [
        headline(sequence, width),
        vec![Line::default()],
        diagram(sequence, width),
        vec![Line::default()],
    ]
    .concat();
    let Some(c) = sequence.char() else {
        let replaced = format!(
            "{} by a conforming decoder",
            count(sequence.replacements() as u64, "U+FFFD").replace("FFFDs", "FFFD")
        );
        lines.extend(
            sequence
                .malformation()
                .into_iter()
                .flat_map(|_| labelled("Replaced with", Line::plain(&replaced), width)),
        );
        return lines;
    };
    lines.extend(
        facts(c)
            .into_iter()
            .flat_map(|(label, value)| labelled(label, Line::plain(value), width)),
    );
    let listed = |label, items: Vec<Line>| {
        let joined = items
            .into_iter()
            .reduce(|line, item| line.with(",  ", Tone::Faint).then(item));
        joined
            .map(|value| labelled(label, value, width))
            .unwrap_or_default()
    };
    let alike = |other: char| {
        Line::new(Glyph::of_char(other).as_str(), Tone::Strong)
            .with(format!(" {}", notation(other)), Tone::Plain)
    };
    lines.extend(listed(
        "Looks like",
        lookalike::lookalikes(c)
            .into_iter()
            .take(12)
            .map(alike)
            .collect(),
    ));
    for (index, (bytes, encodings)) in legacy_bytes(c).into_iter().enumerate() {
        let names = encodings
            .iter()
            .map(|encoding| encoding.name())
            .collect::<Vec<_>>()
            .join(", ");
        lines.extend(labelled(
            if index == 0 { "Legacy bytes" } else { "" },
            Line::new(bytes, Tone::Strong).with(format!(" in {names}"), Tone::Plain),
            width,
        ));
    }
    let misread = |(garbled, encoding): (String, Encoding)| {
        Line::new(garbled, Tone::Strong).with(format!(" as {encoding}"), Tone::Plain)
    };
    lines.extend(listed(
        "Misread",
        as_mojibake(c).into_iter().map(misread).collect(),
    ));
    lines
}

/// How `chain` garbles `text`, a step to a line: `é is c3 a9, read as windows-1252 is Ã©, saved as c3 83 c2 a9`.
pub fn garbling(chain: Chain, text: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut text = text.to_owned();
    for step in chain.steps() {
        let (Some(bytes), Some(garbled)) = (step.written.encode(&text), step.garble(&text)) else {
            break;
        };
        let written = if step.written == Encoding::UTF_8 {
            " is ".into()
        } else {
            format!(" in {} is ", step.written)
        };
        let start = if lines.is_empty() {
            Line::new(&text, Tone::Good)
                .with(written, Tone::Faint)
                .with(hex(&bytes), Tone::Continuation)
                .with(", ", Tone::Faint)
        } else {
            Line::new("then ", Tone::Faint)
        };
        let read = start
            .with(format!("read as {} is ", step.read_as), Tone::Faint)
            .with(&garbled, Tone::Error);
        lines.push(
            read.with(", saved as ", Tone::Faint)
                .with(hex(garbled.as_bytes()), Tone::Continuation),
        );
        text = garbled;
    }
    lines
}
