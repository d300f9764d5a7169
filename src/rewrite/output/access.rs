//! Who may read a file that is written: never anyone who could not read what it replaces or was made from.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use xattr::FileExt;

/// Where Linux keeps a file's access control list. With one, the group bits of the mode are only its mask.
const ACL: &str = "system.posix_acl_access";
const GROUP_BITS: u32 = 0o070;
const OTHER_BITS: u32 = 0o007;

/// The mode for a new file that will hold the contents of `source`, before the umask.
pub fn mode_for_contents_of(source: Option<&Path>) -> u32 {
    match source.map(fs::metadata) {
        Some(Ok(source)) if source.is_file() => source.mode() & 0o777 | 0o600,
        _ => 0o666,
    }
}

/// Gives `draft` the owner, mode, access list and other attributes of `original`, which it will replace.
pub fn take_over(draft: &File, original: &Path) -> io::Result<()> {
    let metadata = fs::metadata(original)?;
    // Only root may give a file away, and anyone else's copy is rightly their own.
    let _ = fchown(draft, Some(metadata.uid()), None);
    for name in xattr::list(original).into_iter().flatten() {
        let Some(value) = xattr::get(original, &name)? else {
            continue;
        };
        // The system sets its own labels, and may not let a user do so.
        let is_the_systems = name == ACL || name.as_encoded_bytes().starts_with(b"security.");
        if let Err(error) = draft.set_xattr(&name, &value)
            && !is_the_systems
        {
            return Err(error);
        }
    }
    share_like(draft, original, metadata.mode() & 0o7777)
}

/// Makes the new file `draft` no more open to others than `source`, whose contents it will hold.
pub fn restrict_to(draft: &File, source: &Path) -> io::Result<()> {
    if !source.is_file() {
        return Ok(());
    }
    share_like(draft, source, draft.metadata()?.mode() & 0o777)
}

/// Gives `draft` the group and the access list of `model`, and `mode` as far as that is then safe.
fn share_like(draft: &File, model: &Path, mut mode: u32) -> io::Result<()> {
    let has_its_group = fchown(draft, None, Some(fs::metadata(model)?.gid())).is_ok();
    // A folder can hand an access list down to each new file.
    if matches!(draft.get_xattr(ACL), Ok(Some(_))) {
        draft.remove_xattr(ACL)?;
    }
    match xattr::get_deref(model, ACL) {
        Ok(Some(list)) if !has_its_group || draft.set_xattr(ACL, &list).is_err() => {
            mode &= !(GROUP_BITS | OTHER_BITS);
        }
        _ if !has_its_group => {
            // People change places between the group and the others, so both get only what both had.
            let common = mode >> 3 & mode & OTHER_BITS;
            mode = mode & !(GROUP_BITS | OTHER_BITS) | common << 3 | common;
        }
        _ => {}
    }
    if draft.metadata()?.mode() & 0o7777 == mode {
        return Ok(());
    }
    draft.set_permissions(Permissions::from_mode(mode))
}
