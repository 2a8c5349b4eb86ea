"""Writes scans into a folder, and prints as JSON what nibabel or VTK reads in them and in their real files."""

import glob
import gzip
import json
import os
import sys

import nibabel as nib
import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOImage import vtkNrrdReader

FOLDER = sys.argv[1]
REAL = os.path.join(os.path.dirname(nib.__file__), "tests", "data")
RANDOM = np.random.default_rng(1)
SHAPE = (12, 11, 10)  # VTK takes a shorter axis for components
OBLIQUE = np.array([[0, -1.2, 1.6, 30], [3, 0, 0, -41], [0, 0.4, 0.3, 7], [0, 0, 0, 1]])
ALIGNED = np.array([[-2, 0, 0, 8], [0, 3, 0, -3], [0, 0, 0.5, -1], [0, 0, 0, 1]])


def describe(path, values, affine):
    """The last frame's size, and the value and world position of some of its voxels."""
    frames = values.reshape(values.shape[:3] + (-1,), order="F")
    places = RANDOM.integers(0, frames.shape[:3], (200, 3)).tolist()
    voxels = [
        {"at": at, "value": float(frames[(*at, -1)]), "position": (affine @ (*at, 1))[:3].tolist()}
        for at in places
        if np.isfinite(frames[(*at, -1)])
    ]
    return {"path": path, "size": frames.shape[:3], "frames": frames.shape[3], "voxels": voxels}


def read_with_nibabel(path):
    image = nib.load(path)
    return describe(path, np.asanyarray(image.dataobj), image.affine)


def write_with_nibabel():
    for name, kind, affine, stored, frames in [
        ("one.nii", nib.Nifti1Image, OBLIQUE, "<i2", ()),
        ("pair.img", nib.Nifti1Pair, OBLIQUE, ">f8", (2,)),
        ("two.nii.gz", nib.Nifti2Image, OBLIQUE, ">u2", (3, 2)),
        ("two_pair.hdr", nib.Nifti2Pair, OBLIQUE, "<f4", ()),
        ("plain.img", nib.AnalyzeImage, ALIGNED, ">f4", ()),
        ("zipped.hdr.gz", nib.AnalyzeImage, ALIGNED, "<f8", (2,)),
        ("spm.img", nib.Spm2AnalyzeImage, OBLIQUE, "<i2", ()),
    ]:
        image = kind(RANDOM.normal(0, 90, SHAPE + frames), affine, kind.header_class(endianness=stored[0]))
        image.set_data_dtype(stored)
        if name == "two_pair.hdr":
            image.set_qform(affine, 1)
            image.set_sform(None, 0)
        image.to_filename(os.path.join(FOLDER, name))
        yield os.path.join(FOLDER, name)


def read_with_vtk(path):
    reader = vtkNrrdReader()
    reader.SetFileName(path)
    reader.Update()
    data = reader.GetOutput()
    affine = np.diag((*data.GetSpacing(), 1.0))
    affine[:3, 3] = data.GetOrigin()
    values = vtk_to_numpy(data.GetPointData().GetScalars()).reshape(data.GetDimensions(), order="F")
    return describe(path, values, affine)


def write_nrrd():
    """VTK has no writer, and its reader keeps only the lengths of the directions."""
    in_space = "space: left-posterior-superior\nspace directions: (2,0,0) (0,3,0) (0,0,0.5)\nspace origin: (4,-5,6)"
    for name, type_name, stored, encoding, geometry in [
        ("attached.nrrd", "short", "<i2", "raw", in_space),
        ("big.nrrd", "float", ">f4", "raw", "spacings: 1.5 2 4"),
        ("detached.nhdr", "unsigned char", "<u1", "raw", in_space),
        ("zipped.nhdr", "ushort", "<u2", "gzip", in_space),
        ("whole.nrrd", "int", "<i4", "raw", in_space),
    ]:
        values = RANDOM.uniform(0, 250, SHAPE).astype(stored).ravel(order="F")
        data = gzip.compress(values.tobytes()) if encoding == "gzip" else values.tobytes()
        header = f"NRRD0004\ntype: {type_name}\ndimension: 3\nsizes: 12 11 10\n{geometry}\nencoding: {encoding}\n"
        header += "kinds: domain domain domain\n"
        header += "endian: big\n" if stored[0] == ">" else "endian: little\n"
        path = os.path.join(FOLDER, name)
        if name.endswith(".nhdr"):
            with open(path + ".data", "wb") as file:
                file.write(data)
            header, data = header + f"data file: {name}.data\n", b""
        with open(path, "wb") as file:
            file.write(header.encode() + b"\n" + data)
        yield path


real = sorted(glob.glob("/usr/share/mricron/templates/*.nii.gz"))
real += [os.path.join(REAL, name) for name in ("anatomical.nii", "functional.nii", "example4d.nii.gz")]
real += [os.path.join(REAL, name) for name in ("example_nifti2.nii.gz", "resampled_anat_moved.nii")]
findings = {
    "real": [read_with_nibabel(path) for path in real],
    "nibabel": [read_with_nibabel(path) for path in write_with_nibabel()],
    "vtk": [read_with_vtk(path) for path in write_nrrd()],
}
with open(os.path.join(FOLDER, "findings.json"), "w") as file:
    json.dump(findings, file)
