import numpy as np


def assert_same_pixels(ours, theirs):
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    difference = np.asarray(ours).astype(int) - np.asarray(theirs)
    assert np.abs(difference).max(initial=0) <= 3
