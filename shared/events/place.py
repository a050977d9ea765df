"""Where a machine keeps its database for a store."""

import os
import re
from pathlib import Path

import platformdirs

from boxrec.shared.events.schema import digest
from boxrec.shared.storage import Folder

MOUNTS = Path("/proc/self/mountinfo")

_NETWORK = r"nfs4?|cifs|smb3|ceph|lustre|gpfs|beegfs|fuse\.(?!fuse-overlayfs)\S+"


def database_path(store: Folder) -> Path:
    """Several stores may share one BOXREC_STATE."""
    chosen = os.environ.get("BOXREC_STATE")
    if store.is_local and not chosen and not _on_network_mount(Path(store.location)):
        return Path(store.location, "live", "state.db")
    name = Path(store.location).resolve() if store.is_local else f"{os.getenv('AWS_ENDPOINT_URL')} {store}"
    return Path(chosen or platformdirs.user_state_dir("boxrec"), digest(str(name))[:16], "state.db")


def _on_network_mount(folder: Path) -> bool:
    """SQLite's write-ahead log needs shared memory, so two machines would damage one file."""
    try:
        device, mounts = folder.stat().st_dev, MOUNTS.read_text(errors="replace")
    except OSError:  # only Linux has the list
        return False
    mount = rf"^\d+ \d+ {os.major(device)}:{os.minor(device)} .* - ({_NETWORK}) "
    return re.search(mount, mounts, re.MULTILINE) is not None
