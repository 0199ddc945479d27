"""Finding tags by what the owner types, and listing those in use."""

from indexer.errors import NotFoundError, TagfillError
from indexer.photos.spreadsheet import parse_tags
from indexer.photos.tagnames import TagPath, name_key
from indexer.storage.tags import Tag
from searchapp.web.describe import label
from searchapp.web.services import searcher, storage


def typed_paths(text: str) -> tuple[TagPath, ...]:
    """`;` separates tags and `|` levels, as in a tag CSV."""
    if not (paths := parse_tags(text)):
        raise TagfillError("A tag needs a name.")
    return paths


def typed_path(text: str) -> TagPath:
    path, *others = typed_paths(text)
    if others:
        raise TagfillError("Give one tag here. For a semicolon in its name, type \\;")
    return path


def in_full(path: TagPath) -> TagPath:
    """`Pets|Rex` for `Rex`, if that is the owner's only tag of that name."""
    tree = storage.tags.tree()
    if (exact := tree.find(path)) and exact.owners:
        return path
    key = name_key("|".join(path))
    named = [tag.path for tag in tree.values() if tag.owners and name_key(tag.name) == key]
    if len(named) > 1:
        choices = " or ".join(map("|".join, named[:4]))
        raise TagfillError(f"Several tags have that name. Which one: {choices}?")
    return named[0] if named else path


def existing(path: TagPath) -> Tag:
    if found := storage.tags.tree().find(in_full(path)):
        return found
    raise NotFoundError(f"There is no tag called “{'|'.join(path)}”.")


def in_use(containing: str = "") -> dict[Tag, int]:
    """The tags that some photo has, or that were stopped, with their counts: commonest first."""
    tree, key = storage.tags.tree(), name_key(containing.replace("|", " › "))
    used = [
        (tag, user + machine)
        for tag_id, (user, machine) in searcher.tag_counts().items()
        if (tag := tree.get(tag_id)) and (user or machine or tag.override is False)
    ]
    matching = [pair for pair in used if not key or key in name_key(label(pair[0]))]
    return dict(sorted(matching, key=lambda pair: -pair[1]))


def as_outline(tags: list[Tag]) -> list[Tag]:
    """Each parent followed by its children, with siblings in the order given."""
    rank = {tag.id: index for index, tag in enumerate(tags)}
    return sorted(tags, key=lambda tag: [rank.get(level, -1) for level in tag.lineage])
