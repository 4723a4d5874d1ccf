//! Where these pages lead on to.

use crate::paths;
use crate::web::{Guest, in_workspace};
use service::WorkspaceId;

/// The dashboard, in the workspace that someone has just joined.
pub fn home_in(workspace_id: Option<WorkspaceId>) -> String {
    workspace_id.map_or(paths::HOME.into(), |id| in_workspace(paths::HOME, id))
}

/// Another of these pages, for someone who may be on their way to joining a workspace.
pub fn with_invitation(path: &str, guest: &Guest) -> String {
    format!("{path}?{}", guest.query.encode(&["token", "next"], &[])).trim_end_matches('?').into()
}
