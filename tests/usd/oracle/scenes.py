"""Seeded random USD scenes, as the text of their layers.

Prims draw their names from a few, so that opinions from many arcs meet and their strength matters.
Arcs lead to prims that were written earlier, so that they resolve and cycles are rare.
"""

import random

CLASSES = ["Base1", "Base2"]  # which reference nothing, so never meet their own names
ROOTS = CLASSES + ["C", "D", "E", "F"]
CHILDREN = ["p", "q", "r"]
SETS = ["size", "look"]
CHOICES = ["one", "two"]
MATERIALS = ["wood", "steel"]
IMAGES = [f"maps/{number}.png" for number in range(12)]
TILES = ["maps/tile.1001.png", "maps/tile.1012.png"]
LEAST_FACES = 2
SCHEMAS = '["MaterialBindingAPI", "CollectionAPI:set"]'


def listed(items):
    return "[" + ", ".join(map(str, items)) + "]"


class Scene:
    """`layers` maps file names to text. The first of `names` is the root."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.extra = random.Random(-seed - 1)  # for details that leave the rest as it is
        self.names = [f"layer{number}.usd" for number in range(self.random.randint(2, 4))]
        self.density = self.random.uniform(0.3, 0.9)
        self.written = {}  # the paths of each finished layer's prims
        self.layers = {}
        for name in reversed(self.names):
            self.here = []
            self.layers[name] = self.layer()
            self.written[name] = self.here

    def chance(self, share):
        return self.random.random() < share

    def some(self, make, most):
        return list(dict.fromkeys(make() for _ in range(self.random.randint(1, most))))

    def numbers(self, count, low=-4, high=4):
        """Whole at times, since crates store those in other ways."""
        digits = self.random.choice([None, 2, 5])
        values = tuple(round(self.random.uniform(low, high), digits) for _ in range(count))
        return values if count > 1 else values[0]

    def layer(self):
        default = self.random.choice(ROOTS)
        head = [f'defaultPrim = "{default}"']
        if self.chance(0.5):
            head.append(f'upAxis = "{self.random.choice("YZ")}"')
        if self.chance(0.7):
            head.append(f"metersPerUnit = {self.random.choice([1, 0.1, 2.5])}")
        if self.written and self.chance(0.4):
            sublayers = self.some(lambda: f"@./{self.random.choice(list(self.written))}@", 2)
            head.append(f"subLayers = {listed(sublayers)}")
        prims = [self.prim([root], 0) for root in ROOTS if root == default or self.chance(0.85)]
        return "\n".join(["#usda 1.0", "(", *head, ")", *prims, ""])

    def target(self, paths):
        path = self.random.choices(paths, [8 if len(path) == 1 else 1 for path in paths])[0]
        return "</" + "/".join(path) + ">"

    def earlier_prims(self, path):
        shared = [min(len(path), len(other)) for other in self.here]
        return [other for other, size in zip(self.here, shared) if other[:size] < path[:size]]

    def base_class(self, path):
        """It may have no opinions here, and get them from a stronger layer."""
        near = [other for other in self.earlier_prims(path) if other[0] in CLASSES + path[:1]]
        return self.target(near + [[root] for root in CLASSES if root < path[0]] + [["Absent"]])

    def reference(self, path):
        if path[0] in CLASSES:
            return None
        if self.earlier_prims(path) and (not self.written or self.chance(0.3)):
            return self.target(self.earlier_prims(path))
        if not self.written:
            return None
        layer = self.random.choice(list(self.written))
        prim = self.target(self.written[layer]) if self.chance(0.6) else ""
        return f"@./{layer}@{prim}" + (" (offset = 3)" if self.chance(0.1) else "")

    def edits(self, field, make):
        verbs = self.random.choice([[""], ["prepend"], ["prepend"], ["append"], ["add"],
                                    ["delete", "prepend"], ["append", "prepend", "reorder"]])
        return [f"{verb} {field} = {listed(self.some(make, 2))}" for verb in verbs]

    def metadata(self, path, sets):
        lines = []
        share = self.density / len(path)
        for field, make, weight in [("references", self.reference, 0.35),
                                    ("payload", self.reference, 0.12),
                                    ("inherits", self.base_class, 0.15),
                                    ("specializes", self.base_class, 0.08)]:
            if self.chance(weight * share) and make(path):
                lines += self.edits(field, lambda: make(path))
        if sets:
            lines.append("prepend variantSets = " + listed(f'"{name}"' for name in sets))
        chosen = [name for name in SETS if self.chance(0.7 if name in sets else 0.15)]
        if chosen:
            lines += ["variants = {",
                      *(f'string {name} = "{self.random.choice(CHOICES)}"' for name in chosen), "}"]
        for field, value, weight in [("instanceable", "true", 0.2), ("instanceable", "false", 0.03),
                                     ("active", "false", 0.02), ("active", "true", 0.02)]:
            if self.chance(weight) and not any(line.startswith(field) for line in lines):
                lines.append(f"{field} = {value}")
        return lines

    def prim(self, path, variant_depth):
        specifier = self.random.choices(["def", "over", "class"], [14, 4, 1])[0]
        kind = self.random.choices(["Xform", "Mesh", "Scope", "", "PointInstancer", "Cube"],
                                   [6, 3 * len(path), 1, 3, 0.6, 0.5])[0]
        content = self.content(path, kind, variant_depth)
        if not variant_depth:
            self.here.append(path)
        return f'{specifier} {kind} "{path[-1]}" {content}'

    def content(self, path, kind, variant_depth):
        """The metadata and body of a prim or variant."""
        sets = [name for name in SETS if variant_depth < 2 and self.chance(0.12 / len(path))]
        head = self.metadata(path, sets) + [f"prepend apiSchemas = {SCHEMAS}"]
        body = self.transform() + self.bindings(path)
        if kind == "Mesh" or self.chance(0.1):
            body += self.mesh(path)
        if kind == "PointInstancer":
            body += self.instancer(path)
            if self.chance(0.2):
                head.append("inactiveIds = [1]")
        if kind == "Cube":
            body.append(f"double size = {self.numbers(1, 1, 3)}")
        if self.chance(0.04):
            body.append('token visibility = "invisible"')
        if len(path) == 1:
            body += [self.material(path, name) for name in MATERIALS if self.chance(0.5)]
        if len(path) < 3:
            body += [self.prim(path + [name], variant_depth)
                     for name in CHILDREN if self.chance(0.55 / len(path))]
        for name in sets:
            variants = [f'"{choice}" {self.content(path, "", variant_depth + 1)}'
                        for choice in CHOICES]
            body += [f'variantSet "{name}" = {{', *variants, "}"]
        return "\n".join(["(", *head, ") {", *body, "}"])

    def attribute(self, declaration, make):
        if self.chance(0.15):
            return f"{declaration}.timeSamples = {{\n-2: {make()},\n7: {make()},\n}}"
        return f"{declaration} = {make()}"

    def quaternion(self):
        return self.random.choice([(1, 0, 0, 0), (0.5, 0.5, -0.5, 0.5), (0, 0, 1, 0),
                                   (0.5, -0.5, 0.5, 0.5)])

    def transform(self):
        order = "".join(self.random.sample("XYZ", 3))
        operations = {
            "double3 xformOp:translate": lambda: self.numbers(3),
            "float3 xformOp:translate:pivot": lambda: self.numbers(3),
            "half3 xformOp:scale": lambda: self.numbers(3, 0.6, 2),
            f"float3 xformOp:rotate{order}": lambda: self.numbers(3, -180, 180),
            f"double xformOp:rotate{order[0]}": lambda: self.numbers(1, -180, 180),
            "quatf xformOp:orient": self.quaternion,
            "matrix4d xformOp:transform": lambda: (
                (2, 0, 0, 0), (0, 1, self.numbers(1, 0, 1), 0), (0, 0, -1, 0),
                self.random.choice([(0, 0, 0), self.numbers(3)]) + (1,)),
        }
        chosen = self.random.sample(list(operations), self.random.randint(0, 3))
        lines = [self.attribute(name, operations[name]) for name in chosen]
        names = [name.split()[1] for name in chosen]
        if len(names) > 1 and self.chance(0.3):
            names.append("!invert!" + names[0])
        if names and self.chance(0.85):
            lines.append("uniform token[] xformOpOrder = " + listed(f'"{name}"' for name in names))
        return lines

    def bindings(self, path):
        material = f"</{path[0]}/{self.random.choice(MATERIALS)}>"
        strength = ' (bindMaterialAs = "strongerThanDescendants")' if self.chance(0.15) else ""
        if self.chance(0.3):
            purpose = ":preview" if self.chance(0.15) else ""
            return [f"rel material:binding{purpose} = {material}{strength}"]
        if self.chance(0.05):
            here = "/" + "/".join(path)
            return [f"rel material:binding:collection:set = [<{here}.collection:set>, {material}]"
                    + strength, f"rel collection:set:includes = <{here}>"]
        return self.collection_of_descendants(path) if self.extra.random() < 0.15 else []

    def collection_of_descendants(self, path):
        here = "/" + "/".join(path)

        def members(least):
            return listed(sorted({
                "<" + "/".join([here, *self.extra.choices(CHILDREN, k=depth)]) + ">"
                for depth in self.extra.choices([0, 1, 1, 2], k=self.extra.randint(least, 3))}))
        rule = self.extra.choice(["expandPrims", "expandPrims", "explicitOnly"])
        return [f"rel material:binding:collection:set = [<{here}.collection:set>, "
                f"</{path[0]}/{self.extra.choice(MATERIALS)}>]",
                f'uniform token collection:set:expansionRule = "{rule}"',
                f"rel collection:set:includes = {members(1)}",
                f"rel collection:set:excludes = {members(0)}"]

    def mesh(self, path):
        points = self.random.choice([5, 9, 40])
        sizes = [self.random.choice([3, 4, 4, 5])
                 for _ in range(self.random.choice([LEAST_FACES, 6, 25]))]
        corners = [point for size in sizes for point in self.random.sample(range(points), size)]
        if self.extra.random() < 0.1:
            sizes += [0, 1, 2]
            corners += [0, 0, 1]
        lines = [f"int[] faceVertexCounts = {sizes}", f"int[] faceVertexIndices = {corners}",
                 f"point3f[] points = {listed(self.numbers(3) for _ in range(points))}"]
        if self.chance(0.4):
            lines += [f"texCoord2f[] primvars:st = {listed(self.numbers(2) for _ in range(9))} "
                      '(interpolation = "faceVarying")',
                      f"int[] primvars:st:indices = {[corner % 9 for corner in corners]}"]
        if self.chance(0.2):
            lines += [f'def GeomSubset "part" (prepend apiSchemas = {SCHEMAS}) {{',
                      'uniform token familyName = "materialBind"',
                      f"int[] indices = [{self.random.randrange(LEAST_FACES)}]",
                      *self.bindings(path), "}"]
        return lines

    def instancer(self, path):
        count = self.random.choice([1, 3, 20 if len(path) == 3 else 2])
        here = "/" + "/".join(path)
        lines = [f"rel prototypes = [<{here}/first>, <{here}/second>]",
                 f"int[] protoIndices = {[self.random.randrange(2) for _ in range(count)]}",
                 f"point3f[] positions = {listed(self.numbers(3) for _ in range(count))}",
                 f"quath[] orientations = {listed(self.quaternion() for _ in range(count))}",
                 f"float3[] scales = {listed(self.numbers(3, 0.6, 2) for _ in range(count))}"]
        if self.chance(0.2):
            lines.append("int64[] invisibleIds = [0]")
        lines += ['def Mesh "first" {', *self.mesh(path), *self.transform(), "}"]
        arc = f"references = {self.reference(path) if self.chance(0.4) else None}"
        return lines + [f'def Xform "second" ({arc}) {{', "}"]

    def material(self, path, name):
        here = f"/{path[0]}/{name}"
        image = "maps/tile.<UDIM>.png" if self.chance(0.05) else self.random.choice(IMAGES)
        slot = self.random.choice(["color3f inputs:diffuseColor", "normal3f inputs:normal"])
        file = f"connect = <{here}.inputs:map>" if self.chance(0.3) else None
        return "\n".join([
            f'def Material "{name}" {{',
            f"asset inputs:map = @./{self.random.choice(IMAGES)}@",
            f"token outputs:surface.connect = <{here}/surface.outputs:surface>",
            'def Shader "surface" {', 'uniform token info:id = "UsdPreviewSurface"',
            f"{slot}.connect = <{here}/map.outputs:rgb>", "token outputs:surface", "}",
            'def Shader "map" {', 'uniform token info:id = "UsdUVTexture"',
            f"asset inputs:file.{file}" if file else f"asset inputs:file = @./{image}@",
            "float3 outputs:rgb", "}", "}"])
