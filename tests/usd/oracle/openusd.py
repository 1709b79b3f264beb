"""What OpenUSD makes of a scene, in the form that describe.c prints."""

import itertools
import re

from pxr import Gf, Sdf, Usd, UsdGeom, UsdShade

EARLIEST = Usd.TimeCode.EarliestTime()
WITH_PROXIES = Usd.TraverseInstanceProxies()


def time_of(attribute):
    return Usd.TimeCode.Default() if attribute.Get() is not None else EARLIEST


def value_of(attribute):
    return attribute.Get(time_of(attribute))


def identity_of(prim):
    """The same for a prim in every instance of its prototype."""
    return (prim.GetPrimInPrototype() if prim.IsInstanceProxy() else prim).GetPath()


def local_matrix(prim):
    matrix = Gf.Matrix4d(1)
    xformable = UsdGeom.Xformable(prim)
    for operation in xformable.GetOrderedXformOps() if xformable else []:
        matrix = operation.GetOpTransform(time_of(operation.GetAttr())) * matrix
    return matrix


def stage_matrix(stage):
    matrix = Gf.Matrix4d(1).SetScale(UsdGeom.GetStageMetersPerUnit(stage))
    if UsdGeom.GetStageUpAxis(stage) == "Z":
        matrix *= Gf.Matrix4d(1).SetRotate(Gf.Rotation(Gf.Vec3d(1, 0, 0), -90))
    return matrix


def open_stage(path):
    """A prototype is composed from whichever of its instances a thread reaches first, and a lone
    thread starts from the last root prim. The roots are ordered so that it starts as berth does:
    from the first that is drawn."""
    layer = Sdf.Layer.FindOrOpen(path)
    unordered = Usd.Stage.Open(layer)
    roots = sorted(unordered.GetPseudoRoot().GetAllChildren(),
                   key=lambda root: root.IsAbstract() or not root.IsDefined())
    session = Sdf.Layer.CreateAnonymous()
    session.rootPrimOrder = [root.GetName() for root in reversed(roots)]
    return Usd.Stage.Open(layer, session)


def is_ambiguous(stage):
    """Whether a prototype is bound to something outside it, which OpenUSD takes from any one of
    its instances."""
    return any(not target.HasPrefix(prototype.GetPath())
               for prototype in stage.GetPrototypes() for prim in Usd.PrimRange(prototype)
               for relationship in prim.GetAuthoredRelationships()
               for target in relationship.GetTargets())


class Description:
    """Has the counts as attributes, `textures` as a set, and `placements`."""

    def __init__(self, stage, tiles=()):
        self.stage, self.tiles = stage, tiles
        self.distinct, self.bound, self.textures = {}, set(), set()
        self.instances, self.placements = 0, []
        for prim in stage.GetPseudoRoot().GetChildren():
            self.visit(prim, stage_matrix(stage), placed=True, shown=True)
        self.meshes, self.materials = len(self.distinct), len(self.bound)
        self.vertices = sum(points for points, _ in self.distinct.values())
        self.triangles = sum(triangles for _, triangles in self.distinct.values())

    def visit(self, prim, outer, placed, shown):
        if prim.IsA(UsdShade.Material):
            return
        matrix = local_matrix(prim) * outer
        imageable = UsdGeom.Imageable(prim)
        if imageable and imageable.GetVisibilityAttr().Get() == "invisible":
            shown = False
        if prim.IsA(UsdGeom.Mesh):
            self.mesh(UsdGeom.Mesh(prim), matrix, placed, shown)
        elif prim.IsA(UsdGeom.Cube):
            half = value_of(UsdGeom.Cube(prim).GetSizeAttr()) / 2
            material = self.material(prim, counted=False)
            if placed and shown:
                self.place(material, 12, itertools.product([-half, half], repeat=3), matrix)
        elif prim.IsA(UsdGeom.PointInstancer):
            self.instancer(UsdGeom.PointInstancer(prim), matrix, placed, shown)
            placed = False
        for child in prim.GetFilteredChildren(WITH_PROXIES):
            self.visit(child, matrix, placed, shown)

    def instancer(self, instancer, matrix, placed, shown):
        targets = instancer.GetPrototypesRel().GetTargets()
        prototypes = [self.stage.GetPrimAtPath(path) for path in targets]
        prototypes = [prim if prim and prim.IsActive() else None for prim in prototypes]
        for prototype in filter(None, prototypes):
            self.visit(prototype, matrix, False, shown)
        indices = value_of(instancer.GetProtoIndicesAttr())
        if not indices or not placed:
            return
        copies = instancer.ComputeInstanceTransformsAtTime(
            EARLIEST, EARLIEST, instancer.ExcludeProtoXform, instancer.IgnoreMask)
        inactive = instancer.GetPrim().GetMetadata("inactiveIds")
        invisible = value_of(instancer.GetInvisibleIdsAttr()) or []
        for number, (index, copy) in enumerate(zip(indices, copies)):
            if index < len(prototypes) and prototypes[index] and not (
                    inactive and number in inactive.ApplyOperations([])):
                self.visit(prototypes[index], copy * matrix, True,
                           shown and number not in invisible)

    def mesh(self, mesh, matrix, placed, shown):
        points = value_of(mesh.GetPointsAttr()) or []
        sizes = value_of(mesh.GetFaceVertexCountsAttr()) or []
        corners = iter(value_of(mesh.GetFaceVertexIndicesAttr()) or [])
        faces = {number: list(itertools.islice(corners, size)) for number, size in enumerate(sizes)}
        faces = {number: face for number, face in faces.items() if len(face) > 2}
        triangles = sum(len(face) - 2 for face in faces.values())
        self.distinct[identity_of(mesh.GetPrim())] = len(points), triangles
        self.instances += placed
        parts = [(child, [faces.pop(face) for face in value_of(child.GetAttribute("indices"))
                          if face in faces])
                 for child in mesh.GetPrim().GetFilteredChildren(WITH_PROXIES)
                 if child.IsA(UsdGeom.Subset)]
        for prim, part in parts + [(mesh.GetPrim(), list(faces.values()))]:
            material = self.material(prim, counted=True)
            if part and placed and shown:
                self.place(material, sum(len(face) - 2 for face in part),
                           {tuple(points[point]) for face in part for point in face}, matrix)

    def place(self, material, triangles, points, matrix):
        axes = list(zip(*(matrix.Transform(Gf.Vec3d(*point)) for point in points)))
        self.placements.append([material, triangles, [*map(min, axes), *map(max, axes)]])

    def material(self, prim, counted):
        material, _ = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial("preview")
        if not material:
            return ""
        if counted:
            self.bound.add(identity_of(material.GetPrim()))
        for output in material.GetOutputs():
            self.find_textures(output)
        return material.GetPrim().GetName()

    def find_textures(self, port):
        for attribute in port.GetValueProducingAttributes():
            value = attribute.Get()
            if UsdShade.Output.IsOutput(attribute):
                for upstream in UsdShade.ConnectableAPI(attribute.GetPrim()).GetInputs():
                    self.find_textures(upstream)
            elif isinstance(value, Sdf.AssetPath):
                name = re.sub(r"^\./", "", value.path)
                self.textures.update(self.tiles if "<UDIM>" in name else [name])
