import numpy as np


def what_happened(run):
    return []


def best_in_periods(run):
    starts = run.index.times.starts()
    m = np.zeros(len(starts), bool)
    for a, b in run.timing.periods:
        m |= (starts >= a) & (starts < b + 7 * 86400)
    s = m.nonzero()[0]
    s = s[run.allowed.at(s)]
    return s[run.index.nodes.strongest(s, run.direct(s), 20)]


def scale_by_order(run):
    pass


def scale_by_periods(run, scores):
    pass
