"""Finding the tag that the owner means by what they type."""

from indexer.errors import NotFoundError, TagfillError
from indexer.photos.spreadsheet import parse_tags
from indexer.photos.tagnames import TagPath, name_key
from indexer.storage.tags import Tag, TagTree


def typed_paths(text: str) -> tuple[TagPath, ...]:
    """Split text into tags at `;`, and each into levels at `|`, as in a tag CSV."""
    if not (paths := parse_tags(text)):
        raise TagfillError("A tag needs a name.")
    return paths


def typed_path(text: str) -> TagPath:
    """Like `typed_paths`, where only one tag makes sense."""
    path, *others = typed_paths(text)
    if others:
        raise TagfillError("Give one tag here. For a semicolon in its name, type \\;")
    return path


def full_path(tree: TagTree, path: TagPath) -> TagPath:
    """Return `Pets|Rex` for `Rex`, if that is the owner's only tag of that name."""
    if (exact := tree.named(path)) and exact.owners:
        return path
    key = name_key("|".join(path))
    named = [tag.path for tag in tree.values() if tag.owners and name_key(tag.name) == key]
    if len(named) > 1:
        choices = " or ".join(map("|".join, named[:4]))
        raise TagfillError(f"Several tags have that name. Which one: {choices}?")
    return named[0] if named else path


def existing_tag(tree: TagTree, path: TagPath) -> Tag:
    """Return the tag that the owner means, by its present name or else by an old one."""
    if found := tree.find(full_path(tree, path)):
        return found
    if len(renamed := set(tree.once_called(path))) == 1:
        return tree[renamed.pop()]
    raise NotFoundError(f"There is no tag called “{'|'.join(path)}”.")
