"""nibabel's loader. Answers "time PATH" with the seconds that the voxels took, and "checksum PATH" with their sum."""

import sys
import time

import nibabel
import numpy

for line in sys.stdin:
    request, _, path = line.strip().partition(" ")
    if request not in ("time", "checksum"):
        break
    start = time.perf_counter()
    voxels = numpy.asanyarray(nibabel.load(path).dataobj)
    seconds = time.perf_counter() - start
    print(seconds if request == "time" else int(voxels.sum(dtype="u8")), flush=True)
    del voxels
