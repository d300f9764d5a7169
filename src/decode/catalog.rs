//! Every encoding that mojiscope reads. Adding one means adding a row.

use encoding_rs as whatwg;
use oem_cp::code_table as dos;

use super::ebcdic;
use super::encoding::ByteOrder::{Big, Little};
use super::encoding::{CodePage, Scheme};

pub struct Row {
    pub name: &'static str,
    /// Labels beyond the name and those of the WHATWG standard, in lower case without punctuation.
    pub labels: &'static [&'static str],
    pub scheme: Scheme,
}

const fn row(name: &'static str, labels: &'static [&'static str], scheme: Scheme) -> Row {
    Row {
        name,
        labels,
        scheme,
    }
}

const fn web(
    name: &'static str,
    labels: &'static [&'static str],
    page: &'static whatwg::Encoding,
) -> Row {
    row(name, labels, Scheme::SingleByte(CodePage::Whatwg(page)))
}

const fn oem(
    name: &'static str,
    labels: &'static [&'static str],
    page: &'static [char; 128],
) -> Row {
    row(name, labels, Scheme::SingleByte(CodePage::Dos(page)))
}

pub const ROW_COUNT: usize = 60;

pub static ROWS: [Row; ROW_COUNT] = [
    row(
        "UTF-8",
        &["cp65001", "utf8sig", "utf8bom", "utf8mb4"],
        Scheme::Utf8,
    ),
    row(
        "UTF-16LE",
        &["utf16", "ucs2", "ucs2le", "cp1200"],
        Scheme::Utf16(Little),
    ),
    row("UTF-16BE", &["ucs2be", "cp1201"], Scheme::Utf16(Big)),
    row(
        "UTF-32LE",
        &["utf32", "ucs4", "ucs4le"],
        Scheme::Utf32(Little),
    ),
    row("UTF-32BE", &["ucs4be"], Scheme::Utf32(Big)),
    row("UTF-16LE", &["utf16lecrlf"], Scheme::Utf16StrayCr(Little)),
    row("UTF-16BE", &["utf16becrlf"], Scheme::Utf16StrayCr(Big)),
    row(
        "US-ASCII",
        &["ascii", "ansix341968", "646"],
        Scheme::SingleByte(CodePage::Ascii),
    ),
    row(
        "ISO-8859-1",
        &[
            "latin1",
            "l1",
            "cp819",
            "ibm819",
            "isoir100",
            "iso885911987",
        ],
        Scheme::SingleByte(CodePage::Latin1),
    ),
    web("windows-1252", &["ansi"], &whatwg::WINDOWS_1252_INIT),
    web("windows-1250", &[], &whatwg::WINDOWS_1250_INIT),
    web("windows-1251", &[], &whatwg::WINDOWS_1251_INIT),
    web("windows-1253", &[], &whatwg::WINDOWS_1253_INIT),
    web("windows-1254", &["latin5"], &whatwg::WINDOWS_1254_INIT),
    web("windows-1255", &[], &whatwg::WINDOWS_1255_INIT),
    web("windows-1256", &[], &whatwg::WINDOWS_1256_INIT),
    web("windows-1257", &[], &whatwg::WINDOWS_1257_INIT),
    web("windows-1258", &[], &whatwg::WINDOWS_1258_INIT),
    web(
        "windows-874",
        &["cp874", "tis620"],
        &whatwg::WINDOWS_874_INIT,
    ),
    web("ISO-8859-2", &["latin2"], &whatwg::ISO_8859_2_INIT),
    web("ISO-8859-3", &["latin3"], &whatwg::ISO_8859_3_INIT),
    web("ISO-8859-4", &["latin4"], &whatwg::ISO_8859_4_INIT),
    web("ISO-8859-5", &[], &whatwg::ISO_8859_5_INIT),
    web("ISO-8859-6", &[], &whatwg::ISO_8859_6_INIT),
    web("ISO-8859-7", &[], &whatwg::ISO_8859_7_INIT),
    web("ISO-8859-8", &[], &whatwg::ISO_8859_8_INIT),
    web("ISO-8859-8-I", &[], &whatwg::ISO_8859_8_I_INIT),
    web("ISO-8859-10", &["latin6"], &whatwg::ISO_8859_10_INIT),
    web("ISO-8859-13", &["latin7"], &whatwg::ISO_8859_13_INIT),
    web("ISO-8859-14", &["latin8"], &whatwg::ISO_8859_14_INIT),
    web("ISO-8859-15", &["latin9"], &whatwg::ISO_8859_15_INIT),
    web("ISO-8859-16", &["latin10"], &whatwg::ISO_8859_16_INIT),
    web("KOI8-R", &[], &whatwg::KOI8_R_INIT),
    web("KOI8-U", &[], &whatwg::KOI8_U_INIT),
    web("macintosh", &["macroman"], &whatwg::MACINTOSH_INIT),
    web(
        "x-mac-cyrillic",
        &["maccyrillic"],
        &whatwg::X_MAC_CYRILLIC_INIT,
    ),
    web("x-user-defined", &[], &whatwg::X_USER_DEFINED_INIT),
    web("IBM866", &["cp866"], &whatwg::IBM866_INIT),
    oem(
        "IBM437",
        &["cp437", "437", "dos"],
        &dos::DECODING_TABLE_CP437,
    ),
    oem("IBM737", &["cp737", "737"], &dos::DECODING_TABLE_CP737),
    oem("IBM775", &["cp775", "775"], &dos::DECODING_TABLE_CP775),
    oem("IBM850", &["cp850", "850"], &dos::DECODING_TABLE_CP850),
    oem("IBM852", &["cp852", "852"], &dos::DECODING_TABLE_CP852),
    oem("IBM855", &["cp855", "855"], &dos::DECODING_TABLE_CP855),
    oem("IBM860", &["cp860", "860"], &dos::DECODING_TABLE_CP860),
    oem("IBM862", &["cp862", "862"], &dos::DECODING_TABLE_CP862),
    oem("IBM865", &["cp865", "865"], &dos::DECODING_TABLE_CP865),
    row(
        "Shift_JIS",
        &["cp932", "mskanji"],
        Scheme::MultiByte(&whatwg::SHIFT_JIS_INIT),
    ),
    row("EUC-JP", &["ujis"], Scheme::MultiByte(&whatwg::EUC_JP_INIT)),
    row(
        "GBK",
        &["cp936", "euccn"],
        Scheme::MultiByte(&whatwg::GBK_INIT),
    ),
    row("gb18030", &[], Scheme::MultiByte(&whatwg::GB18030_INIT)),
    row(
        "Big5",
        &["cp950", "big5hkscs"],
        Scheme::MultiByte(&whatwg::BIG5_INIT),
    ),
    row(
        "EUC-KR",
        &["cp949", "uhc"],
        Scheme::MultiByte(&whatwg::EUC_KR_INIT),
    ),
    row(
        "IBM037",
        &["cp037", "cp37", "037", "ebcdic", "ebcdiccpus"],
        Scheme::Ebcdic(&ebcdic::IBM_037),
    ),
    row(
        "IBM1047",
        &["cp1047", "1047"],
        Scheme::Ebcdic(&ebcdic::IBM_1047),
    ),
    row(
        "IBM500",
        &["cp500", "500"],
        Scheme::Ebcdic(&ebcdic::IBM_500),
    ),
    row(
        "IBM273",
        &["cp273", "273"],
        Scheme::Ebcdic(&ebcdic::IBM_273),
    ),
    row(
        "IBM01140",
        &["ibm1140", "cp1140", "1140"],
        Scheme::Ebcdic(&ebcdic::IBM_1140),
    ),
    row("UTF-7", &["cp65000", "unicode11utf7"], Scheme::Utf7),
    row("ISO-2022-JP", &["jis"], Scheme::Iso2022Jp),
];
