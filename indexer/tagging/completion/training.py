"""Learning a model from the start, and bringing one up to date."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from indexer.tagging.completion.combination import PRIOR, fit_weights, looseness
from indexer.tagging.completion.evidence import relate
from indexer.tagging.completion.lesson import Lesson, rows_of, spaced
from indexer.tagging.completion.logistic import adjust, sigmoid
from indexer.tagging.completion.model import Model, Scorer
from indexer.tagging.completion.neighbourhoods import Neighbourhoods
from indexer.tagging.completion.shoots import shoots
from indexer.tagging.completion.space import Space, take
from indexer.tagging.completion.spreading import Verdict
from indexer.tagging.completion.study import Study
from indexer.tagging.completion.wording import classify, read_names
from indexer.tagging.neighbours import blocks
from indexer.tagging.weighting import learn_weights

Tick = Callable[[int], None]
"""Called often, with the number of photos or tags just finished. It may raise to stop the work."""

_BACKGROUND = 200
_METRIC_PHOTOS = 3_000
_TRIAL_PHOTOS = 12_000
_TRIAL_TAGS = 1_000
_FEWEST_SHOOTS = 60
_ANSWERS = 300
_CORRECTION = (0.7, 2.5)
"""How far rejections may move a tag's log-odds, on all photos and on their lookalikes."""


def ignore(amount: int) -> None:
    """The `Tick` of work that nobody watches."""


def learn(lesson: Lesson, tick: Tick = ignore) -> tuple[Model, dict[int, Verdict]]:
    """A model of the lesson, with a verdict on each tag that has examples."""
    space = Space.learn(lesson.photos.features, lesson.rows, neighbours=bool(lesson.tagged.any()))
    model = Model.blank(space, PRIOR)
    for block in blocks(len(lesson.rows), 1_000):
        tick(0)
        model.admit(lesson, lesson.rows[block])
    if lesson.tagged.any():
        model.anchors = _choose_anchors(lesson)
        tick(0)
        model.metric = learn_weights(
            lesson.photos.take(spaced(np.flatnonzero(lesson.tagged), _METRIC_PHOTOS))
        )
        tick(0)
        model.related = relate(lesson)
        tick(0)
        model.weights = _weigh_parts(model, lesson, tick)
        connect(model, lesson, lesson.rows, tick)
    verdicts = study_tags(model, lesson, np.arange(lesson.width), tick)
    model.looseness = looseness(model.profiles)
    # What rejections correct depends on the looseness.
    study_tags(model, lesson, np.flatnonzero(np.diff(lesson.rejections.indptr)), tick)
    return model, verdicts


def connect(model: Model, lesson: Lesson, rows: np.ndarray, tick: Tick) -> None:
    """Find the neighbourhoods of those rows."""
    if not len(rows) or not len(model.anchors):
        return
    anchors = model.search(lesson, len(rows))
    for start in range(0, len(rows), 500):
        batch = rows[start : start + 500]
        features = take(lesson.photos.features, batch)
        model.neighbourhoods[batch] = anchors.around(features, model.points(lesson, batch), batch)
        tick(len(batch))


def reconnect(model: Model, lesson: Lesson, changed: np.ndarray, tick: Tick) -> np.ndarray:
    """Follow the `changed` rows, whose photos came, went or have other pixels, and new anchors.

    Returns the rows whose neighbourhoods are new.
    """
    stale = np.zeros(len(model.neighbourhoods), bool)
    stale[changed] = True
    stale |= np.isin(model.neighbourhoods.rows, np.intersect1d(changed, model.anchors)).any(axis=1)
    kept = np.setdiff1d(model.anchors, changed)
    added = np.setdiff1d(_ruled_on(lesson), kept) if model.metric else kept[:0]
    model.anchors = np.union1d(kept, added)
    if len(added):
        points = model.points(lesson, added)
        for block in blocks(len(stale), len(added) + 1_000):
            closest = (model.points(lesson, block) @ points.T).max(axis=1)
            stale[block] |= 2 - 2 * closest < model.neighbourhoods.reach[block]
            tick(0)
    rows = lesson.rows[stale[lesson.rows]]
    model.neighbourhoods[rows] = Neighbourhoods.empty(len(rows))
    connect(model, lesson, rows, tick)
    return rows


def study_tags(
    model: Model, lesson: Lesson, columns: np.ndarray, tick: Tick = ignore
) -> dict[int, Verdict]:
    """Learn those tags again, and return the verdicts on the ones that have examples."""
    vectors = model.vectors(lesson)
    study = Study(lesson, model.space, vectors, model.anchors)
    verdicts = {}
    for block in blocks(len(columns), 20_000):
        model.profiles[columns[block]] = read_names(lesson, model.space, vectors, columns[block])
        tick(0)
    for column in columns.tolist():
        profile = model.profiles[column : column + 1]
        spreads = column in lesson.starter
        if lesson.counts[column]:
            verdicts[column] = study.examine(column, profile, classify(lesson, column))
            spreads = verdicts[column].spreads or column in lesson.always
        profile.spreads[:] = spreads and column not in lesson.never
        if len(rows_of(lesson.rejections, column)):
            profile.correction[:] = _heed_rejections(model, lesson, column)
        tick(0)
    return verdicts


def _ruled_on(lesson: Lesson) -> np.ndarray:
    return np.union1d(np.flatnonzero(lesson.tagged), lesson.rejections.indices)


def _choose_anchors(lesson: Lesson) -> np.ndarray:
    """Tagged photos, and others where those are few or all alike, to show what a tag is not."""
    ruled = _ruled_on(lesson)
    wanted = max(_BACKGROUND - (len(ruled) - lesson.counts.max()), 0)
    return np.union1d(ruled, spaced(np.setdiff1d(lesson.rows, ruled), wanted))


def _weigh_parts(model: Model, lesson: Lesson, tick: Tick) -> dict[str, float]:
    """Learn from most of the shoots, and see which parts predict the tags of the rest."""
    rows = spaced(model.anchors, _TRIAL_PHOTOS)
    shoot = shoots(model.vectors(lesson)[rows], lesson.days[rows])
    is_held = (np.random.default_rng(0).permutation(shoot.max() + 1) % 4 == 0)[shoot]
    held, kept = rows[is_held & lesson.tagged[rows]], rows[~is_held]
    if len(np.unique(shoot[lesson.tagged[rows]])) < _FEWEST_SHOOTS or not len(held):
        return model.weights

    tick(0)
    part = lesson.only(kept)
    trial = replace(Model.blank(model.space, model.weights), anchors=kept, metric=model.metric)
    trial.admit(part, rows[:0])
    trial.reduced, trial.related = model.reduced, relate(part)
    tick(0)
    connect(trial, part, held, lambda _: tick(0))
    columns = spaced(np.flatnonzero(part.counts > 1), _TRIAL_TAGS)
    study_tags(trial, part, columns, tick)
    columns = columns[trial.profiles.spreads[columns]]
    if not len(columns):
        return model.weights

    # Half of the photos are shown without their other tags, as untagged photos will be.
    subjects, tags = trial.subjects(part, held), lesson.photos.tags[held]
    given = csr_array(tags * (np.arange(len(held)) % 2).astype(np.float32)[:, None])
    terms, _ = Scorer(trial, part, columns).terms(replace(subjects, given=given))
    return fit_weights(model.weights, terms, tags[:, columns].toarray() > 0)


def _heed_rejections(model: Model, lesson: Lesson, column: int) -> np.ndarray:
    """(d + 1) the linear correction that best parts a tag's rejections from its examples."""
    yes, no = (spaced(rows_of(m, column), _ANSWERS) for m in (lesson.examples, lesson.rejections))
    subjects = model.subjects(lesson, np.concatenate([yes, no]))
    logits = Scorer(model, lesson, np.array([column])).logits(subjects)[:, 0]
    space = model.space
    everywhere, nearby = _CORRECTION
    scale = nearby / np.sqrt(space.whitened_variances.sum())
    design = np.column_stack(
        [space.whiten(subjects.vectors) * scale, np.full(len(logits), everywhere)]
    )
    # The examples have been learnt from already. Here they only hold their ground.
    beta = adjust(design, sigmoid(logits) * (np.arange(len(logits)) < len(yes)), logits)
    direction = space.whitener @ beta[:-1] * scale
    return np.append(direction, beta[-1] * everywhere - space.mean @ direction)
