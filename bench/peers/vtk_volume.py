"""VTK's CPU ray caster. Answers each line that bench/volume/peers.lua sends with one line."""

import json
import sys
import time

import vtk


def load(window, job):
    reader = vtk.vtkImageReader2()
    reader.SetFileName(job["path"])
    reader.SetFileDimensionality(3)
    reader.FileLowerLeftOn()
    reader.SetDataScalarType(vtk.VTK_UNSIGNED_CHAR if job["bits"] == 8 else vtk.VTK_UNSIGNED_SHORT)
    reader.SetDataExtent([end for count in job["size"] for end in (0, count - 1)])
    reader.SetDataSpacing(job["spacing"])
    reader.SetDataOrigin([side / 2 for side in job["spacing"]])
    reader.Update()

    step = min(job["spacing"])
    mapper = vtk.vtkFixedPointVolumeRayCastMapper()
    mapper.SetInputData(reader.GetOutput())
    mapper.SetNumberOfThreads(job["threads"])
    mapper.AutoAdjustSampleDistancesOff()
    mapper.LockSampleDistanceToInputSpacingOff()
    mapper.SetImageSampleDistance(1)
    mapper.SetSampleDistance(step)
    if job["mode"] == "max":
        mapper.SetBlendModeToMaximumIntensity()

    color, opacity = vtk.vtkColorTransferFunction(), vtk.vtkPiecewiseFunction()
    for value, red, green, blue, alpha in job["points"]:
        color.AddRGBPoint(value, red, green, blue)
        opacity.AddPoint(value, alpha)
    volume = vtk.vtkVolume()
    volume.SetMapper(mapper)
    material = volume.GetProperty()
    material.SetColor(color)
    material.SetScalarOpacity(opacity)
    material.SetScalarOpacityUnitDistance(step)
    material.SetInterpolationTypeToLinear()
    material.SetShade(job["lit"])
    material.SetAmbient(0.2)
    material.SetDiffuse(0.8)
    material.SetSpecular(0)

    window.SetSize(job["width"], job["width"])
    renderer = window.GetRenderers().GetFirstRenderer()
    renderer.RemoveAllViewProps()
    renderer.AddVolume(volume)
    camera = renderer.GetActiveCamera()
    camera.SetPosition(job["eye"])
    camera.SetFocalPoint([a + b for a, b in zip(job["eye"], job["forward"])])
    camera.SetViewUp(job["up"])
    camera.SetViewAngle(job["degrees"])
    renderer.ResetCameraClippingRange()
    # Left out of the time, in VTK's favor: the copy of its picture to the window, by OpenGL on the CPU.
    times = []
    mapper.AddObserver("VolumeMapperRenderStartEvent", lambda *_: times.append(time.perf_counter()))
    mapper.AddObserver("VolumeMapperRenderEndEvent", lambda *_: times.append(time.perf_counter()))
    return times


def main():
    window = vtk.vtkRenderWindow()
    window.SetMultiSamples(0)
    renderer, light = vtk.vtkRenderer(), vtk.vtkLight()
    light.SetLightTypeToHeadlight()
    light.SetAmbientColor(1, 1, 1)
    renderer.AddLight(light)
    window.AddRenderer(renderer)
    times = []
    for line in sys.stdin:
        request, _, argument = line.strip().partition(" ")
        answer = "done"
        if request == "load":
            times = load(window, json.loads(argument))
        elif request == "render":
            window.Render()
            answer = times[-1] - times[-2]
        elif request == "save":
            width, height = window.GetSize()
            pixels = vtk.vtkUnsignedCharArray()
            window.GetRGBACharPixelData(0, 0, width - 1, height - 1, 1, pixels, 0)
            with open(argument, "wb") as file:
                file.write(memoryview(pixels))
        else:
            break
        print(answer, flush=True)


main()
