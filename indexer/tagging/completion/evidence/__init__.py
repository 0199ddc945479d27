"""The kinds of evidence for a tag. To add one, write an `Evidence` and list it here."""

from indexer.tagging.completion.evidence.faces import Faces
from indexer.tagging.completion.evidence.given import GivenTags
from indexer.tagging.completion.evidence.lookalikes import Lookalikes
from indexer.tagging.completion.evidence.looks import Looks
from indexer.tagging.completion.evidence.surroundings import Surroundings

EVIDENCE = (Looks, Lookalikes, GivenTags, Surroundings, Faces)
