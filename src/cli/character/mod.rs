//! `char`: a card for a character, or a table for a range, a block or a search.

mod steps;

use anyhow::{Result, anyhow};
use serde_json::json;
use unicode_segmentation::UnicodeSegmentation;

use super::Status;
use super::console::Console;
use crate::decode::{Encoding, Sequence, sequences};
use crate::explain::guesses;
use crate::layout::{Line, Tone, card, chars, report};
use crate::scan::search::code_points;
use crate::unicode::escape::{Syntax, hex};
use crate::unicode::normalize::Form;
use crate::unicode::{grapheme, lookalike, names, properties};
use crate::wrapper::{parse_bytes, prefixed_bytes};

/// Up to this many characters that were asked for by name each get a card.
const MOST_CARDS: usize = 3;

/// Look up a character, a range, a block, or the words of a name
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mojiscope char é U+200B '&euro;' '\\uD83D\\uDC04' 'hex:e2 80 99'
  mojiscope char 0x92
  mojiscope char U+2500..U+257F
  mojiscope char left arrow
  mojiscope char --steps € --format svg > euro.svg")]
pub struct Arguments {
    /// Characters, `U+XXXX`, `U+XXXX..U+YYYY`, `hex:` bytes, escapes, entities, `\p{Greek}`, a block, or words of a name
    #[arg(required = true)]
    query: Vec<String>,
    /// Print the working: how a character is encoded, or how bytes are decoded
    #[arg(long)]
    steps: bool,

    /// The encoding of `hex:` bytes, and of the working
    #[arg(short, long, value_name = "NAME", default_value = "utf-8")]
    encoding: Encoding,
    /// How to print the answer
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    /// One object a line
    Json,
    /// The working, for a handout
    Markdown,
    /// The working, as a picture for a slide
    Svg,
}

enum Answer {
    /// Exactly what was asked for.
    Exact(Vec<Sequence>),
    /// Characters and emoji sequences.
    Table(Vec<String>),
}

fn answers(arguments: &Arguments) -> Vec<Result<Answer, String>> {
    let exact: Option<Vec<_>> = arguments
        .query
        .iter()
        .map(|word| spelt_out(word, arguments.encoding))
        .collect();
    match exact {
        Some(answers)
            if !arguments
                .query
                .iter()
                .all(|word| word.chars().all(|c| c.is_ascii_alphabetic()))
                || arguments.query.len() == 1 =>
        {
            answers
        }
        _ => vec![Ok(by_name(&arguments.query.join(" ")))],
    }
}

fn found_nothing(arguments: &Arguments, console: &mut Console) -> Status {
    console.complain(&format!(
        "no character, block or emoji has `{}` in its name",
        arguments.query.join(" ")
    ));
    Status::Negative
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    if arguments.steps || matches!(arguments.format, Format::Markdown | Format::Svg) {
        return steps::run(&arguments, console);
    }
    let mut found = 0;
    let width = console.width();
    if arguments.format == Format::Text
        && let Some(bytes) = quoted_bytes(&arguments)
    {
        console.print_all(as_bytes(&bytes, width))?;
    }
    for answer in answers(&arguments) {
        let (sequences, emoji) = match answer.map_err(|cause| anyhow!(cause))? {
            Answer::Exact(sequences) if arguments.format == Format::Text => {
                console.print_all(
                    (found > 0)
                        .then(Line::default)
                        .into_iter()
                        .chain(cards(&sequences, width)),
                )?;
                found += sequences.len();
                continue;
            }
            Answer::Exact(sequences) => (sequences, Vec::new()),
            Answer::Table(rows) => {
                let (single, emoji): (Vec<String>, _) =
                    rows.into_iter().partition(|row| row.chars().count() == 1);
                (of_text(&single.concat()), emoji)
            }
        };
        found += sequences.len() + emoji.len();
        let is_detailed = sequences.len() <= 16;
        for sequence in &sequences {
            match (arguments.format, sequence.char()) {
                (Format::Json, Some(c)) => {
let mut record = record(c, is_detailed);
if let Ok(byte @ 0x80..) = u8::try_from(c) && is_detailed {
    record["as_byte"] = guesses(&[byte]).into_iter().map(|(encoding, text)| json!({"encoding": encoding, "character": text})).collect();
}
console.json(&record)?
}
                (Format::Json, None) => console.json(&json!({"code_point": null, "name": sequence.name(), "bytes": hex(sequence.bytes()), "message": sequence.explanation()}))?,
                (_, c) => console.print(&chars::bytes(sequence, " ").padded(13).then(report::character(c.unwrap_or_default())))?,
            }
        }
        for cluster in emoji {
            let name = grapheme::emoji_name(&cluster).unwrap_or_default();
            match arguments.format {
                Format::Json => console.json(&json!({"code_point": null, "code_points": cluster.chars().map(u32::from).collect::<Vec<_>>(), "name": name, "utf8": hex(cluster.as_bytes())}))?,
                _ => console.print(&Line::new(&cluster, Tone::Strong).padded(3).indented(13).then(Line::new("sequence", Tone::Faint).padded(9)).with(name, Tone::Plain))?,
            }
        }
    }
    Ok(if found == 0 {
        found_nothing(&arguments, console)
    } else {
        Status::Fine
    })
}

/// The bytes beyond ASCII that the query quotes as an error message does, or gives in hex and are not UTF-8.
fn quoted_bytes(arguments: &Arguments) -> Option<Vec<u8>> {
    let query = arguments.query.join(" ");
    let malformed = || {
        let bytes = parse_bytes(query.strip_prefix("hex:")?).ok()?;
        (arguments.encoding == Encoding::UTF_8 && str::from_utf8(&bytes).is_err()).then_some(bytes)
    };
    prefixed_bytes(&query)
        .filter(|bytes| !bytes.is_ascii())
        .or_else(malformed)
}

/// What a few bytes probably are.
fn as_bytes(bytes: &[u8], width: usize) -> Vec<Line> {
    let reading = |encoding: Encoding, text: &str| {
        let first = text
            .chars()
            .find(|c| !c.is_ascii())
            .map(crate::unicode::describe)
            .unwrap_or_default();
        Line::new(text, Tone::Good)
            .padded(3)
            .with(format!(" in {encoding}"), Tone::Plain)
            .with(format!("  {first}"), Tone::Faint)
            .indented(2)
            .clipped(width)
    };
    let noun = if bytes.len() == 1 { "a byte" } else { "bytes" };
    let (verdict, readings) = match str::from_utf8(bytes) {
        Ok(text) => ("is valid UTF-8:", vec![(Encoding::UTF_8, text.to_owned())]),
        Err(_) => ("is not UTF-8. It is probably:", guesses(bytes)),
    };
    let mut lines =
        Line::new(format!("As {noun}, {} {verdict}", hex(bytes)), Tone::Strong).wrapped(width, 0);
    lines.extend(
        readings
            .iter()
            .map(|(encoding, text)| reading(*encoding, text)),
    );
    lines.push(Line::default());
    lines
}

fn of_text(text: &str) -> Vec<Sequence> {
    sequences(text.as_bytes(), Encoding::UTF_8).collect()
}

fn table(ranges: impl IntoIterator<Item = std::ops::RangeInclusive<u32>>) -> Answer {
    let assigned = ranges
        .into_iter()
        .flatten()
        .filter_map(char::from_u32)
        .filter(|&c| properties::age(c).is_some());
    Answer::Table(assigned.map(String::from).collect())
}

/// What `word` gives directly, unless it can only be part of a name.
fn spelt_out(word: &str, encoding: Encoding) -> Option<Result<Answer, String>> {
    let one = |end: &str| {
        code_points(&format!("U+{}", end.trim_start_matches(['U', 'u', '+'])))?
            .ok()?
            .chars()
            .next()
            .map(u32::from)
    };
    let range = || {
        if !word.starts_with(['U', 'u']) || !word.contains('+') {
            return None;
        }
        let (first, last) = word.split_once("..").or(word.split_once('-'))?;
        Some(one(first)?..=one(last)?)
    };
    if let Some(bytes) = word.strip_prefix("hex:") {
        Some(parse_bytes(bytes).map(|bytes| Answer::Exact(sequences(&bytes, encoding).collect())))
    } else if let Some(property) = word.strip_circumfix("\\p{", '}') {
        Some(
            properties::members(property)
                .map(table)
                .ok_or_else(|| format!("`{property}` is no general category, script or block")),
        )
    } else if let Some(range) = range() {
        Some(Ok(table([range])))
    } else if let Some(text) = code_points(&word.replace("0x", "U+")) {
        Some(text.map(|text| Answer::Exact(of_text(&text))))
    } else if let Some(bytes) = Syntax::ALL
        .into_iter()
        .find_map(|syntax| syntax.read_all(word.as_bytes()))
    {
        Some(Ok(Answer::Exact(
            sequences(&bytes, Encoding::UTF_8).collect(),
        )))
    } else {
        (!word.is_ascii() || word.graphemes(true).count() == 1)
            .then(|| Ok(Answer::Exact(of_text(word))))
    }
}

fn by_name(name: &str) -> Answer {
    if let Some(block) = properties::block(name) {
        return table(block);
    }
    let words: Vec<String> = name
        .split_whitespace()
        .map(str::to_ascii_uppercase)
        .collect();
    let has_words = |name: &str| {
        words
            .iter()
            .all(|word| name.to_ascii_uppercase().contains(word))
    };
    let emoji = emojis::iter()
        .filter(|emoji| has_words(emoji.name()))
        .map(|emoji| {
            emoji
                .as_str()
                .strip_suffix('\u{fe0f}')
                .filter(|bare| bare.chars().count() == 1)
                .unwrap_or(emoji.as_str())
        });
    let mut rows: Vec<String> = names::character(name)
        .into_iter()
        .chain(names::search(&words))
        .map(String::from)
        .chain(emoji.map(String::from))
        .collect();
    let mut seen = std::collections::HashSet::new();
    rows.retain(|row| seen.insert(row.clone()) && !words.is_empty());
    if let [only] = &rows[..] {
        Answer::Exact(of_text(only))
    } else {
        Answer::Table(rows)
    }
}

fn cards(sequences: &[Sequence], width: usize) -> Vec<Line> {
    let is_one_grapheme = crate::scan::graphemes(sequences).len() == 1;
    let whole = if is_one_grapheme {
        card::grapheme_line(sequences, u64::MAX)
    } else {
        None
    };
    let parts = match sequences.len() {
        count if count <= MOST_CARDS && whole.is_none() => sequences
            .iter()
            .map(|sequence| card::card(sequence, width))
            .collect::<Vec<_>>()
            .join(&Line::default()),
        _ => sequences
            .iter()
            .map(|sequence| chars::row(sequence, false))
            .collect(),
    };
    parts.into_iter().chain(whole).collect()
}

fn record(c: char, is_detailed: bool) -> serde_json::Value {
    let text = c.to_string();
    let numbers = |text: String| text.chars().map(u32::from).collect::<Vec<_>>();
    let mut record = json!({
        "code_point": u32::from(c),
        "character": text,
        "name": names::name(c),
        "aliases": names::aliases(c).collect::<Vec<_>>(),
        "emoji_name": grapheme::emoji_name(&text),
        "category": properties::category_code(c),
        "category_name": properties::category_name(c),
        "script": properties::script_name(properties::script(c)),
        "block": properties::block_name(c),
        "plane": properties::plane(c).0,
        "age": properties::age(c),
        "deprecated": properties::is_deprecated(c),
        "bidi_class": properties::bidi_name(c),
        "width": if c.is_control() { 0 } else { grapheme::width(&text) },
        "decomposition": Form::Nfd.change(c).map(numbers),
        "utf8": card::units_in(&text, Encoding::UTF_8),
        "utf16": card::units_in(&text, Encoding::UTF_16BE),
        "utf32": card::units_in(&text, Encoding::UTF_32BE),
        "escapes": Syntax::ALL.iter().map(|syntax| (format!("{syntax:?}").to_lowercase(), syntax.spell(&text).into())).collect::<serde_json::Map<_, _>>(),
    });
    if is_detailed {
        let legacy = card::legacy_bytes(c)
            .into_iter()
            .flat_map(|(bytes, encodings)| {
                encodings
                    .into_iter()
                    .map(move |encoding| (encoding.to_string(), bytes.clone().into()))
            });
        record["lookalikes"] = numbers(lookalike::lookalikes(c).into_iter().collect()).into();
        record["legacy"] = legacy.collect::<serde_json::Map<_, _>>().into();
        record["mojibake"] = card::as_mojibake(c)
            .into_iter()
            .map(|(garbled, encoding)| (encoding.to_string(), garbled.into()))
            .collect::<serde_json::Map<_, _>>()
            .into();
    }
    record
}
