//! Text is wrapped and garbled at random, by encoders that share no code with the readers.

mod snippets;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fastrand::Rng;

use super::*;
use crate::testing::seeded;

const SENTENCES: [&str; 16] = [
    "Die Bäckerei öffnet früh am Morgen, außer an Feiertagen",
    "Le thé à la menthe était déjà prêt près de la fenêtre",
    "El niño pidió más información sobre la canción",
    "A reunião de amanhã começa às três horas",
    "Zażółć gęślą jaźń, proszę o szybką odpowiedź",
    "Příští týden přijede můj přítel z Brna",
    "Öğrenciler yarın sabah İstanbul'a gidecek",
    "Vi åker till sjön på söndag och äter där",
    "Завтра утром поезд отправляется в Москву",
    "Το πλοίο φεύγει αύριο το πρωί από τον Πειραιά",
    "הרכבת יוצאת מחר בבוקר לירושלים",
    "يصل القطار إلى المدينة في الصباح",
    "明日の朝 東京へ行きます 会議の資料を送ってください",
    "明天早上 我们一起去图书馆 请保存设置",
    "내일 아침에 서울로 출발합니다",
    "We’re open “all day” — fish & chips for £5 😀",
];

fn phrase(random: &mut Rng) -> String {
    let words: Vec<&str> = SENTENCES[random.usize(..SENTENCES.len())]
        .split(' ')
        .collect();
    let start = random.usize(..words.len());
    let phrase = words[start..random.usize(start..words.len()) + 1].join(" ");
    if phrase.is_ascii() {
        self::phrase(random)
    } else {
        phrase
    }
}

/// `text` with each byte beyond ASCII, and each in `also`, spelt by `spell`.
fn bytes_as(text: &str, also: &[u8], spell: impl Fn(u8) -> String) -> String {
    let one = |byte: u8| {
        if byte.is_ascii() && !also.contains(&byte) {
            char::from(byte).into()
        } else {
            spell(byte)
        }
    };
    text.bytes().map(one).collect()
}

fn chars_as(text: &str, spell: impl Fn(char) -> String) -> String {
    text.chars()
        .map(|c| if c.is_ascii() { c.into() } else { spell(c) })
        .collect()
}

fn joined(bytes: &[u8], gap: &str, spell: impl Fn(u8) -> String) -> String {
    bytes
        .iter()
        .map(|&byte| spell(byte))
        .collect::<Vec<_>>()
        .join(gap)
}

fn misread(text: &str, encoding: &'static encoding_rs::Encoding) -> String {
    encoding
        .decode_without_bom_handling(text.as_bytes())
        .0
        .into_owned()
}

fn json(text: &str) -> String {
    let units = |c: char| {
        c.encode_utf16(&mut [0; 2])
            .iter()
            .map(|unit| format!("\\u{unit:04x}"))
            .collect()
    };
    chars_as(&serde_json::to_string(text).unwrap(), units)
}

fn cat_v(byte: u8) -> String {
    match byte & 0x7f {
        low @ (..0x20 | 0x7f) => format!("M-^{}", char::from(low ^ 0x40)),
        low => format!("M-{}", char::from(low)),
    }
}

fn token(byte: u8) -> char {
    let shift = match byte {
        ..=32 => 256,
        127..=160 => 162,
        173 => 150,
        _ => 0,
    };
    char::from_u32(u32::from(byte) + shift).unwrap()
}

fn xxd(text: &str) -> String {
    let row = |(index, row): (usize, &[u8])| {
        let groups: Vec<String> = row
            .chunks(2)
            .map(|pair| joined(pair, "", |byte| format!("{byte:02x}")))
            .collect();
        let glyphs = joined(row, "", |byte| {
            if matches!(byte, b' '..=b'~') {
                char::from(byte).into()
            } else {
                ".".into()
            }
        });
        format!("{:08x}: {:39}  {glyphs}\n", 16 * index, groups.join(" "))
    };
    text.as_bytes().chunks(16).enumerate().map(row).collect()
}

const STEPS: [fn(&str) -> String; 24] = [
    |text| format!("b'{}'", text.as_bytes().escape_ascii()),
    json,
    |text| {
        bytes_as(&text.replace('\\', r"\\"), b"", |byte| {
            format!("\\udc{byte:02x}")
        })
    },
    |text| {
        format!(
            "\"{}\"",
            bytes_as(text, b"\"\\\n", |byte| format!("\\{byte:03o}"))
        )
    },
    |text| bytes_as(text, b" %+&\n", |byte| format!("%{byte:02X}")),
    |text| {
        chars_as(&text.replace('&', "&amp;"), |c| {
            format!("&#{};", u32::from(c))
        })
    },
    |text| {
        text.replace('&', "&amp;")
            .replace('Ã', "&Atilde;")
            .replace('©', "&copy;")
            .replace('é', "&eacute;")
    },
    |text| {
        chars_as(text, |c| {
            if c > '\u{ffff}' {
                format!("<U+{:08X}>", u32::from(c))
            } else {
                format!("<U+{:04X}>", u32::from(c))
            }
        })
    },
    |text| bytes_as(text, b"", cat_v),
    |text| {
        format!(
            "=?utf-8?Q?{}?=",
            bytes_as(text, b" =?_\n", |byte| format!("={byte:02X}"))
        )
    },
    |text| format!("=?UTF-8?B?{}?=", BASE64_STANDARD.encode(text)),
    |text| bytes_as(text, b"=", |byte| format!("={byte:02X}")),
    |text| BASE64_STANDARD.encode(text),
    |text| text.bytes().map(token).collect(),
    |text| {
        format!(
            "[{}]",
            joined(text.as_bytes(), ", ", |byte| byte.cast_signed().to_string())
        )
    },
    |text| joined(text.as_bytes(), "", |byte| format!("{byte:02X}")),
    |text| {
        format!(
            "<Buffer {}>",
            joined(text.as_bytes(), " ", |byte| format!("{byte:02x}"))
        )
    },
    |text| joined(text.as_bytes(), " ", |byte| format!("{byte:#04x}")),
    xxd,
    |text| misread(text, encoding_rs::WINDOWS_1252),
    |text| misread(text, encoding_rs::WINDOWS_1252),
    |text| text.bytes().map(char::from).collect(),
    |text| misread(text, encoding_rs::MACINTOSH),
    |text| misread(text, encoding_rs::WINDOWS_1251),
];

/// A text, and what up to three steps make of it.
fn wrapped(random: &mut Rng) -> (String, String) {
    let text = phrase(random);
    let steps = 0..random.usize(1..=3);
    (
        text.clone(),
        steps.fold(text, |text, _| STEPS[random.usize(..STEPS.len())](&text)),
    )
}

fn text_of(pasted: &str) -> Option<String> {
    Explanation::of(pasted.as_bytes()).text().map(String::from)
}

#[test]
fn up_to_three_steps_are_peeled_off_98_texts_in_100() {
    const TRIALS: usize = 1000;
    let mut missed = Vec::new();
    seeded(TRIALS as u64, |random| {
        let (text, pasted) = wrapped(random);
        let found = text_of(&pasted);
        if found.as_ref() != Some(&text) {
            missed.push((text, pasted, found));
        }
    });
    println!("{} of {TRIALS} were missed", missed.len());
    assert!(100 * missed.len() <= 2 * TRIALS, "{missed:#?}");
}

#[test]
fn each_notation_is_read() {
    for (pasted, text) in [
        (r"b'caf\xc3\x83\xc2\xa9'", "café"),
        (r#""caf\u00c3\u00a9""#, "café"),
        (r"caf\\u00e9", "café"),
        (r"u'caf\xe9'", "café"),
        (r"\udcc3\udca9", "é"),
        (r#""caf\303\251""#, "café"),
        (r"C:\new\caf\u00e9", r"C:\new\café"),
        ("caf%E9", "café"),
        ("caf%C3%A9+au+lait", "café au lait"),
        ("5%u20AC", "5€"),
        ("&amp;Atilde;&copy;", "é"),
        ("&#146;", "’"),
        ("&#55357;&#56832;", "😀"),
        ("<U+00E9>", "é"),
        ("caf<c3><a9>", "café"),
        ("M-CM-)", "é"),
        ("Soiru00e9e", "Soirée"),
        ("Gr+APYA3w-e", "Größe"),
        ("Re: =?koi8-r?B?8NLJ18XU?= =?koi8-r?Q?!?=", "Re: Привет!"),
        ("=?iso-8859-1?Q?caf=C3=A9?=", "café"),
        ("caf=C3=A9 cr=\r\n=C3=A8me", "café crème"),
        ("data:text/plain;base64,Y2Fmw6k=", "café"),
        (
            "https://xn--mnchen-3ya.example/",
            "https://münchen.example/",
        ),
        ("Ġcaf", " caf"),
        ("['Ġcaf', 'Ã©']", " café"),
        ("0xe9 0x20", "é "),
        ("11000011 10101001", "é"),
        (r#""\x{938C}\x{8B9E}""#, "東京"),
        ("U+0063 U+00E9", "cé"),
        (r"b'\xff\xfeh\x00i\x00'", "hi"),
        (r"b'\xed\xa0\xbd\xed\xb8\x80'", "😀"),
        (r"b'cr\xc3\xa8me br\xfbl\xe9e'", "crème brûlée"),
        ("Ïðèâåò", "Привет"),
        ("%CF%F0%E8%E2%E5%F2", "Привет"),
    ] {
        assert_eq!(text_of(pasted).as_deref(), Some(text), "{pasted}");
    }
}

#[test]
fn ordinary_strings_are_left_alone() {
    let ordinary = [
        "",
        "100% plain, R&D",
        "decade",
        "deadbeef",
        "facade",
        "test",
        "Anna",
        r"C:\new\table",
        r"C:\\Users",
        "\"quoted\"",
        "[1, 2, 3]",
        "[80, 90, 100]",
        "2024-01-15",
        "12:30:45",
        "404142",
        "IBM-PC",
        "M-x compile",
        "a=20&b=20",
        "?a=1&copy=2",
        "%02d of %5d",
        "1e+10-3",
        "#FFAA00",
        "550e8400-e29b-41d4-a716-446655440000",
        "da39a3ee5e6b4b0d3255bfef95601890afd80709",
        "Ġużeppi",
        "kočka",
        "staða ofurnotanda",
        "SÃO PAULO",
    ];
    let words = SENTENCES.iter().flat_map(|sentence| sentence.split(' '));
    for text in ordinary.into_iter().chain(SENTENCES).chain(words) {
        let explanation = Explanation::of(text.as_bytes());
        assert!(
            explanation.layers.is_empty(),
            "{text}: {:?}",
            explanation.layers
        );
    }
}

#[test]
fn a_literal_of_sound_bytes_is_healthy() {
    let explanation = Explanation::of(br"b'caf\xc3\xa9'");
    assert_eq!(
        (explanation.text(), explanation.damage()),
        (Some("café"), vec![])
    );
    assert_eq!(text_of(r"b'\x89PNG\r\n\x1a\n\x00\x00'"), None);
}

#[test]
fn close_accounts_are_both_given() {
    let explanation = Explanation::of(b"0xe9 0x20");
    let other = explanation.alternatives[0].last().unwrap();
    assert_eq!(other.content, Content::Text("й ".into()));
    assert!(
        Explanation::of("cafÃ© crÃ¨me".as_bytes())
            .alternatives
            .is_empty()
    );
}

#[test]
fn what_is_lost_is_named_with_its_cure() {
    for (pasted, damage) in [
        ("M?ller", Damage::QuestionMarks),
        ("M%EF%BF%BDller", Damage::LegacyAsUtf8),
        (r"b'caf\xc3'", Damage::Cut),
        (r"ok \ud83d", Damage::HalfPair),
    ] {
        assert_eq!(
            Explanation::of(pasted.as_bytes()).damage()[0],
            damage,
            "{pasted}"
        );
    }
    assert_eq!(Explanation::of(b"Is it? See a.php?id=1").damage(), []);
}

#[test]
fn a_route_names_its_steps() {
    for (text, got, words) in [
        ("Müller", "M?ller", "an encoder such as ASCII's wrote ?"),
        ("Müller", "M??ller", "UTF-8 read as ASCII, with ?"),
        (
            "Müller",
            "M\u{fffd}ller",
            "windows-1252 read as UTF-8, with \u{fffd}",
        ),
        (
            "Müller",
            "Mï¿½ller",
            "cannot read, then UTF-8 read as windows-1252",
        ),
        ("Müller", "M³ller", "windows-1252 read as IBM850"),
        ("Müller", "Mller", "dropped"),
        ("Müller", "Muller", "accents stripped"),
        (
            "Müller",
            "M&Atilde;&frac14;ller",
            "UTF-8 read as windows-1252, then written as HTML entities",
        ),
        ("Müller", r"M\u00fcller", r"written as \u escapes"),
        (
            "Müller",
            "M%FCller",
            "written in windows-1252, as percent escapes",
        ),
        ("Łódź", "?ód?", "an encoder such as windows-1252's"),
        ("Привет", "??????", "an encoder such as ASCII's"),
        ("ok 😀!", "ok ?!", "three-byte utf8"),
        ("“hello”", "â€œhelloâ€", "the bytes that it lacks dropped"),
        (
            "東京都港区",
            "東京都\u{fffd}",
            "a cut at a limit of 10 bytes",
        ),
    ] {
        let route = Route::between(text, got)
            .unwrap_or_else(|| panic!("{got}"))
            .0
            .to_string();
        assert!(route.contains(words), "{got}: {route}");
    }
    for (text, got) in [
        ("Müller", "Maller"),
        ("é", "è"),
        ("abc", "ab"),
        ("café", "\"café\""),
    ] {
        assert_eq!(Route::between(text, got), None, "{got}");
    }
}

#[test]
fn a_route_is_found_through_random_steps() {
    let mut missed = Vec::new();
    seeded(200, |random| {
        let (text, got) = wrapped(random);
        if text != got && Route::between(&text, &got).is_none() {
            missed.push(got);
        }
    });
    assert!(missed.len() <= 4, "{missed:#?}");
}

#[test]
fn no_string_makes_it_panic() {
    const PIECES: [&str; 32] = [
        "b'", "'", "\"", "\\", "\\u", "d83d", "\\x", "{", "}", "%", "&#", ";", "=?utf-8?", "Q?",
        "?=", "=", "M-", "^", "xn--", "Ġ", "é", "Ã", "[", "]", "0x", "c3", " ", "\n", "0000000",
        ":", "*", "<U+",
    ];
    seeded(1500, |random| {
        let text: String = (0..random.usize(..10))
            .map(|_| PIECES[random.usize(..PIECES.len())])
            .collect();
        crate::testing::invariants::explaining(text.as_bytes());
    });
}
