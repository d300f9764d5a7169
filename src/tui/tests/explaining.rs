//! Pastes, selections and error messages, explained on screen.

use super::*;

#[test]
fn a_paste_is_explained_and_each_layer_opens_as_bytes() {
    let mut driver = Driver::inspecting(b"plain\n");
    assert_snapshot!("explanation", driver.paste("caf%C3%83%C2%A9").screen());
    driver.press("y");
    assert_eq!(driver.copied.as_deref(), Some("café"));
    driver
        .press("↑ Enter")
        .shows("c3-83")
        .lacks("percent escapes");
    driver.press("q").shows("percent escapes");
    driver.press("P").shows("sent to the clipboard");
    assert!(
        driver
            .copied
            .as_ref()
            .unwrap()
            .starts_with("import urllib.parse; print(")
    );
    driver.press("G").shows("MySQL       CONVERT");
    driver.press("Esc").lacks("percent escapes");
}

#[test]
fn a_line_or_a_selection_is_explained() {
    let mut driver = Driver::inspecting(b"first\nY2Fmw6k= 12\n");
    driver
        .press("2 ↓ X")
        .shows("This is plain text")
        .press("Esc");
    driver
        .press("v l l l l l l l X")
        .shows("The selection")
        .shows("café");
}

#[test]
fn a_pasted_error_leads_to_its_place() {
    let message = "Traceback:\r  f.read()\rUnicodeDecodeError: 'utf-8' codec can't decode byte 0x92 in position 3: invalid start byte";
    let bytes = [&[b'\n'; 8192][..], b"it \x92s\n"].concat();
    Driver::inspecting(&bytes)
        .press("g")
        .paste(message)
        .shows("92 is probably windows-1252")
        .press("n")
        .shows("offset 8,195");
    Driver::inspecting(&bytes)
        .press("g :")
        .enter(message)
        .shows("offset 8,195");
    Driver::inspecting(b"fine")
        .paste(message)
        .press("n")
        .shows("no place that fits");
}

#[test]
fn the_details_name_the_culprits() {
    Driver::inspecting("un cafÃ©\n".as_bytes())
        .press("Enter")
        .shows("Excel, opening a CSV");
}
