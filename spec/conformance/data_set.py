"""Measures the files of examples/data_set.lua as their user would, and prints the findings as JSON."""

import itertools
import json
import sys

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOImage import vtkJPEGReader, vtkPNGReader

PREFIX = sys.argv[1]
with open(PREFIX + ".json") as file:
    INDEX = json.load(file)
K = np.reshape(INDEX["K"], (3, 3))


def read_picture(path):
    reader = vtkPNGReader() if path.endswith(".png") else vtkJPEGReader()
    reader.SetFileName(path)
    reader.Update()
    width, height, _ = reader.GetOutput().GetDimensions()
    return vtk_to_numpy(reader.GetOutput().GetPointData().GetScalars()).reshape(height, width, -1)[::-1].squeeze()


class View:
    def __init__(self, number, pose):
        name = f"{PREFIX}-{number}-"
        self.rotation, self.shift = np.reshape(pose, (4, 4))[:3, :3], np.reshape(pose, (4, 4))[:3, 3]
        self.z, self.normals = np.load(name + "z.npy"), np.load(name + "normals.npy")
        self.masks, self.millimeters = read_picture(name + "masks.png"), read_picture(name + "z.png")
        self.png, self.jpeg = read_picture(name + "color.png"), read_picture(name + "color.jpg")
        self.is_top = (self.masks == INDEX["masks"]["table"]) & (self.normals[..., :3] @ self.rotation[:, 1] > 0.9)

    def lift(self, pixels, z):
        rays = np.c_[pixels, np.ones(len(pixels))] @ np.linalg.inv(K).T
        return (rays * z[:, None] - self.shift) @ self.rotation

    def project(self, points):
        seen = (points @ self.rotation.T + self.shift) @ K.T
        return seen[:, :2] / seen[:, 2:]


def reproject(a, b):
    """Takes the table's top from a to b by a's depth, and back by b's."""
    pixels = np.argwhere(a.is_top)[:, ::-1]
    points = a.lift(pixels, a.z[a.is_top].astype(float))
    in_b = b.project(points)
    # The top is the plane y = 0, which tells where each ray meets it without any depth image.
    eye = -a.shift @ a.rotation
    exact = eye + (points - eye) * (eye[1] / (eye[1] - points[:, 1]))[:, None]

    height, width = b.z.shape
    x, y = np.floor(in_b).astype(int).T
    usable = (x >= 0) & (y >= 0) & (x < width - 1) & (y < height - 1)
    x, y = x.clip(0, width - 2), y.clip(0, height - 2)
    inverse_z = 0  # is linear across a plane's picture
    for dx, dy in itertools.product((0, 1), repeat=2):
        usable &= b.is_top[y + dy, x + dx]
        weight = (1 - abs(in_b[:, 0] - x - dx)) * (1 - abs(in_b[:, 1] - y - dy))
        inverse_z = inverse_z + weight / b.z[y + dy, x + dx]
    back = a.project(b.lift(in_b[usable], 1 / inverse_z[usable]))
    return {
        "count": int(usable.sum()),
        "round_trip": np.linalg.norm(back - pixels[usable], axis=1).max(),
        "from_geometry": np.linalg.norm(in_b - b.project(exact), axis=1)[usable].max(),
    }


views = [View(i + 1, pose) for i, pose in enumerate(INDEX["world_to_camera"])]
first = views[0]
millimeters = np.where(np.isinf(first.z), 0, np.floor(first.z.astype(float) * 1000 + 0.5))
findings = {
    "arrays": [f"{array.shape} {array.dtype}" for array in (first.z, first.normals, first.millimeters)],
    "pairs": [reproject(a, b) for a, b in itertools.permutations(views, 2)],
    "normal_error": max(abs(view.normals[view.is_top][:, :3] - view.rotation[:, 1]).max() for view in views),
    "wrong_millimeters": int((first.millimeters != millimeters).sum()),
    "wrong_masks": int(((first.masks > 0) != np.isfinite(first.z)).sum()),
    "ids": np.unique(first.masks).tolist(),
    "jpeg_error": abs(first.jpeg.astype(float) - first.png).mean(),
}
print(json.dumps(findings))
