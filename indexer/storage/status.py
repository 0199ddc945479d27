"""A summary of the library, for `tagfill status` and the Library page."""

from collections import Counter
from dataclasses import dataclass

from indexer.photos.catalogues import LIGHTROOM
from indexer.storage.files import Problem
from indexer.storage.keywords import IMPORTED
from indexer.storage.other_catalogues import OtherCatalogue
from indexer.storage.storage import Storage

LIGHTROOM_NOTE = (
    "Lightroom has handled some of these photos, but none of them carries a keyword. It keeps "
    "keywords in its own catalogue: read that with `tagfill index --tags FILE.lrcat`."
)


@dataclass(frozen=True)
class FolderStatus:
    id: int
    path: str
    photos: int
    videos: int
    offline: bool
    exclude: tuple[str, ...]


@dataclass(frozen=True)
class Status:
    library: str
    features: str
    folders: list[FolderStatus]
    photos: int
    tagged: int
    """Photos with at least one user tag."""
    offline: int
    videos: int
    """Those of `photos` that are videos."""
    in_cloud: int
    """Files that were left unopened, since that would download them."""
    catalogues: list[OtherCatalogue]
    left_out: dict[str, int]
    """How many pictures and films are in formats that cannot be read, by extension."""
    tags: int
    """In the owner's vocabulary."""
    pending: int
    """Photos that still wait for their features or their machine tags."""
    problems: list[Problem]
    notes: list[str]


def status(storage: Storage) -> Status:
    photos, folders = storage.census.photos(), []
    for each in storage.folders.all():
        inside = storage.census.inside(photos, each.path)
        counts = int(inside.sum()), int((inside & photos["video"]).sum())
        folders.append(FolderStatus(each.id, each.path, *counts, each.offline, each.exclude))
    done = storage.is_described(photos["id"], photos["fingerprint"])
    if storage.suggestions:
        done &= photos["completed"]
    return Status(
        library=str(storage.root),
        features=storage.settings.features,
        folders=folders,
        photos=len(photos),
        tagged=int(photos["tagged"].sum()),
        offline=int(photos["offline"].sum()),
        videos=int(photos["video"].sum()),
        in_cloud=sum(folder.in_cloud for folder in storage.folders.all()),
        catalogues=storage.other_catalogues.all(),
        left_out=dict(
            sum((Counter(f.left_out) for f in storage.folders.all()), Counter()).most_common()
        ),
        tags=sum(tag.user_defined for tag in storage.tags.tree().values()),
        pending=int((~done & ~photos["offline"]).sum()),
        problems=storage.files.problems(),
        notes=[LIGHTROOM_NOTE] if lightroom_kept_its_keywords(storage) else [],
    )


def lightroom_kept_its_keywords(storage: Storage) -> bool:
    """Whether Lightroom wrote some of the files, with no keyword, and its catalogue is unknown."""
    value = storage.catalogue.value
    return (
        all(each.program != LIGHTROOM for each in storage.other_catalogues.all())
        and bool(value("SELECT 1 FROM files WHERE from_lightroom LIMIT 1"))
        and not value(
            f"SELECT 1 FROM keywords WHERE NOT {IMPORTED} AND EXISTS"
            " (SELECT 1 FROM files WHERE photo_id = keywords.photo_id AND from_lightroom) LIMIT 1"
        )
    )
