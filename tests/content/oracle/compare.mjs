// Compares berth's content with glTF-Transform's reading of each corpus glTF, and poses made from
// berth's data with three.js's.
//
//   node compare.mjs DESCRIBE CORPUS FOLDER_WITH_NODE_MODULES
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";

const [describe, corpus, modules] = process.argv.slice(2);
if (!existsSync(corpus)) {
  console.log("skipped: there is no corpus");
  process.exit(0);
}
const require = createRequire(resolve(modules, "index.js"));
const load = (path) => import(resolve(modules, "node_modules", path));
const { NodeIO, Logger } = await load("@gltf-transform/core/dist/index.js");
const { ALL_EXTENSIONS } = await load("@gltf-transform/extensions/dist/index.js");
const { MeshoptDecoder } = await load("meshoptimizer/meshopt_decoder.mjs");
const THREE = await load("three/build/three.module.js");
const { GLTFLoader } = await load("three/examples/jsm/loaders/GLTFLoader.js");
await MeshoptDecoder.ready;
const io = new NodeIO().setLogger(new Logger(Logger.Verbosity.SILENT)).registerExtensions(ALL_EXTENSIONS)
  .registerDependencies({
    "meshopt.decoder": MeshoptDecoder,
    "draco3d.decoder": await require("draco3dgltf").createDecoderModule(),
  });

let checks = 0, faults = 0, file;
function expect(what, holds, detail = "") {
  checks++;
  if (!holds && faults++ < 40) console.log(`${file}: ${what} differs ${detail}`.slice(0, 300));
}
function near(what, ours, theirs, tolerance = 1e-5) {
  const [a, b] = [[ours].flat(), [theirs].flat()];
  const scale = b.reduce((most, x) => Math.max(most, Math.abs(x)), 1);
  const close = (x, i) => Math.fround(x) === b[i] || Math.abs(x - b[i]) <= tolerance * scale;
  expect(what, a.length === b.length && a.every(close), `${a.slice(0, 12)} / ${b.slice(0, 12)}`);
}
const sameExtras = (our, their) => expect("extras", isDeepStrictEqual(JSON.parse(our.extras || "{}"), their.getExtras()));
const rows = (m) => [0, 1, 2].flatMap((r) => [m[r], m[4 + r], m[8 + r], m[12 + r]]);
const elements = (accessor) => Array.from({ length: accessor.getCount() }, (_, i) => accessor.getElement(i, []));
const fromRows = (numbers) => new THREE.Matrix4().set(...numbers, 0, 0, 0, 1);
const compose = (node) => new THREE.Matrix4().compose(new THREE.Vector3(...node.translation),
  new THREE.Quaternion(...node.rotation).normalize(), new THREE.Vector3(...node.scale));

function compareNodes(ours, root) {
  const nodes = root.listNodes(), numbers = new Map(nodes.map((node, i) => [node, i]));
  near("node count", ours.nodes.length, nodes.length, 0);
  nodes.forEach((node, i) => {
    const our = ours.nodes[i], camera = node.getCamera(), light = node.getExtension("KHR_lights_punctual");
    expect("name", our.name === node.getName());
    sameExtras(our, node);
    near("links", [our.parent, our.skin, our.camera, +(our.light >= 0)], [numbers.get(node.getParentNode()) ?? -1,
      root.listSkins().indexOf(node.getSkin()), root.listCameras().indexOf(camera), +!!light], 0);
    near("local", our.local, rows(node.getMatrix()), 1e-4);
    near("world", our.world, rows(node.getWorldMatrix()), 1e-4);
    near("parts", rows(compose(our).elements), rows(node.getMatrix()), 1e-4);
    near("weights", our.weights, node.getWeights());
    if (camera) {
      const { fov_y, half_height, near_distance } = ours.cameras[our.camera];
      near("camera", [fov_y[0] + half_height[0], near_distance[0]],
        [camera.getType() === "perspective" ? camera.getYFov() : camera.getYMag(), camera.getZNear()]);
    }
    if (light) {
      const { kind, color, intensity, range } = ours.lights[our.light];
      near("light", [kind, ...color, ...intensity, ...range], [["directional", "point", "spot"].indexOf(light.getType()),
        ...light.getColor(), light.getIntensity(), light.getRange() ?? 0]);
    }
  });
  near("skin count", ours.skins.length, root.listSkins().length, 0);
  root.listSkins().forEach((skin, i) => {
    near("joints", ours.skins[i].joints, skin.listJoints().map((joint) => numbers.get(joint)), 0);
    const binds = skin.getInverseBindMatrices();
    if (binds) near("binds", ours.skins[i].inverse_binds, elements(binds).slice(0, skin.listJoints().length).flatMap(rows));
  });
  return numbers;
}

// glTF-Transform does not read pointers, so those channels are left out.
function compareClips(ours, root, numbers) {
  near("clip count", ours.clips.length, root.listAnimations().length, 0);
  root.listAnimations().forEach((clip, i) => {
    const mine = ours.clips[i].channels.filter((channel) => channel.node >= 0);
    const theirs = clip.listChannels().filter((channel) => channel.getTargetNode());
    expect("clip name", ours.clips[i].name === clip.getName());
    sameExtras(ours.clips[i], clip);
    near("seconds", ours.clips[i].seconds, Math.max(...clip.listSamplers().map((s) => s.getInput().getMax([])[0])), 1e-4);
    near("channel count", mine.length, theirs.length, 0);
    theirs.forEach((channel, c) => {
      const sampler = channel.getSampler();
      near("target", [mine[c].node, mine[c].property, mine[c].interpolation], [numbers.get(channel.getTargetNode()),
        ["translation", "rotation", "scale", "weights"].indexOf(channel.getTargetPath()),
        ["LINEAR", "STEP", "CUBICSPLINE"].indexOf(sampler.getInterpolation())], 0);
      near("times", mine[c].times, elements(sampler.getInput()).flat(), 1e-7);
      near("values", mine[c].values, elements(sampler.getOutput()).flat(), 1e-7);
    });
  });
}

const FACTORS = {
  anisotropy: { anisotropy: "AnisotropyStrength", anisotropy_rotation: "AnisotropyRotation" },
  clearcoat: { clearcoat: "ClearcoatFactor", clearcoat_roughness: "ClearcoatRoughnessFactor" },
  diffuse_transmission: { diffuse_transmission: "DiffuseTransmissionFactor",
    diffuse_transmission_color: "DiffuseTransmissionColorFactor" },
  dispersion: { dispersion: "Dispersion" },
  emissive_strength: { emissive_strength: "EmissiveStrength" },
  ior: { ior: "IOR" },
  iridescence: { iridescence: "IridescenceFactor", iridescence_ior: "IridescenceIOR",
    iridescence_thickness_min: "IridescenceThicknessMinimum", iridescence_thickness_max: "IridescenceThicknessMaximum" },
  pbrSpecularGlossiness: { "specular_glossiness.diffuse": "DiffuseFactor",
    "specular_glossiness.specular": "SpecularFactor", "specular_glossiness.glossiness": "GlossinessFactor" },
  sheen: { sheen_color: "SheenColorFactor", sheen_roughness: "SheenRoughnessFactor" },
  specular: { specular: "SpecularFactor", specular_color: "SpecularColorFactor" },
  transmission: { transmission: "TransmissionFactor" },
  volume: { thickness: "ThicknessFactor", attenuation_distance: "AttenuationDistance", attenuation_color: "AttenuationColor" },
};

// What a material does not state is compared with glTF-Transform's default for it.
function defaultOf(document, name) {
  const extension = document.createExtension(ALL_EXTENSIONS.find((e) => e.EXTENSION_NAME === name));
  return extension[Object.getOwnPropertyNames(Object.getPrototypeOf(extension)).find((m) => m.startsWith("create"))]();
}

function compareMaterial(our, material, document) {
  for (const [name, members] of Object.entries(FACTORS)) {
    const layer = material.getExtension(`KHR_materials_${name}`) ?? defaultOf(document, `KHR_materials_${name}`);
    for (const [member, getter] of Object.entries(members)) near(member, our[member], layer[`get${getter}`]());
  }
  sameExtras(our, material);
  near("emissive", our.emissive, material.getEmissiveFactor().map((x) => x * our.emissive_strength[0]));
  if (!our["specular_glossiness.used"])
    near("core", [...our.base_color, ...our.metallic, ...our.roughness],
      [...material.getBaseColorFactor(), material.getMetallicFactor(), material.getRoughnessFactor()]);
  for (const { name, strength, min_filter } of our.bindings) {
    if (name === "normalTexture") near(name, strength, material.getNormalScale());
    if (name === "occlusionTexture") near(name, strength, material.getOcclusionStrength());
    if (name === "baseColorTexture")
      near(name, [0, 9728, 9729, 9984, 9985, 9986, 9987][min_filter], material.getBaseColorTextureInfo().getMinFilter() ?? 0, 0);
  }
}

function compareMeshes(ours, root) {
  const primitives = root.listMeshes().flatMap((mesh) => mesh.listPrimitives().map((primitive) => [mesh, primitive]))
    .filter(([, primitive]) => primitive.getAttribute("POSITION"));
  near("mesh count", ours.meshes.length, primitives.length, 0);
  primitives.forEach(([mesh, primitive], i) => {
    sameExtras(ours.meshes[i], mesh);
    near("morph", ours.meshes[i].morph, primitive.listTargets().map((_, t) => mesh.getWeights()[t] ?? 0));
    if (ours.meshes[i].error) console.log(`not read: ${ours.meshes[i].error}`);
    if (ours.meshes[i].error || primitive.getMode() !== 4) return;
    const positions = elements(primitive.getAttribute("POSITION"));
    const indices = primitive.getIndices()?.getArray() ?? positions.map((_, v) => v);
    near("geometry", ours.meshes[i].sum, indices.reduce((sum, v, at) => sum + Math.abs(positions[v][at % 3]), 0));
  });
}

function poseOurs(ours, time) {
  const nodes = structuredClone(ours.nodes);
  for (const { node, property, times, values } of ours.clips[0].channels) {
    const next = times.findIndex((t) => t > time), width = values.length / times.length;
    const [a, b] = next < 0 ? [times.length - 1, times.length - 1] : [Math.max(next - 1, 0), next];
    const share = a === b ? 0 : (time - times[a]) / (times[b] - times[a]);
    const [from, to] = [a, b].map((key) => values.slice(key * width, (key + 1) * width));
    nodes[node][["translation", "rotation", "scale"][property]] = property === 1
      ? new THREE.Quaternion(...from).slerp(new THREE.Quaternion(...to), share).toArray()
      : from.map((x, i) => x + (to[i] - x) * share);
  }
  const world = (n) => (n < 0 ? new THREE.Matrix4() : world(nodes[n].parent).multiply(compose(nodes[n])));
  const { joints, inverse_binds } = ours.skins[0], mesh = ours.meshes[0];
  const matrices = joints.map((n, j) => world(n).multiply(fromRows(inverse_binds.slice(12 * j, 12 * j + 12))));
  return Array.from({ length: mesh.positions.length / 3 }, (_, v) => [0, 1, 2, 3].reduce((sum, k) =>
    sum.addScaledVector(new THREE.Vector3().fromArray(mesh.positions, 3 * v).applyMatrix4(matrices[mesh.joints[4 * v + k]]),
      mesh.weights[4 * v + k]), new THREE.Vector3()).toArray()).flat();
}

async function comparePoses(ours, document) {
  document.getRoot().listTextures().forEach((texture) => texture.dispose()); // Node has no image decoder
  const { scene, animations } = await new GLTFLoader().parseAsync((await io.writeBinary(document)).slice().buffer, "");
  const mixer = new THREE.AnimationMixer(scene), mesh = scene.getObjectByProperty("isSkinnedMesh", true);
  mixer.clipAction(animations[0]).play();
  for (const time of [0.13, 0.5, 0.91].map((share) => share * animations[0].duration)) {
    mixer.setTime(time);
    scene.updateMatrixWorld(true);
    const theirs = Array.from({ length: mesh.geometry.attributes.position.count },
      (_, v) => mesh.localToWorld(mesh.getVertexPosition(v, new THREE.Vector3())).toArray()).flat();
    near(`the pose at ${time} s`, poseOurs(ours, time), theirs);
  }
  console.log(`${file}: posed at three times`);
}

let compared = 0;
for (file of readdirSync(join(corpus, "gltf"), { recursive: true }).filter((name) => /\.gl(b|tf)$/.test(name)).sort()) {
  const path = join(corpus, "gltf", file);
  const document = await io.read(path).catch((error) => console.log(`${file}: glTF-Transform refuses it: ${error.message}`));
  if (!document) continue;
  const ours = JSON.parse(execFileSync(describe, [path], { maxBuffer: 1 << 30 })), root = document.getRoot();
  compareClips(ours, root, compareNodes(ours, root));
  compareMeshes(ours, root);
  near("material count", ours.materials.length, root.listMaterials().length, 0);
  root.listMaterials().forEach((material, i) => compareMaterial(ours.materials[i], material, document));
  if (/^(Fox|CesiumMan)\//.test(file)) await comparePoses(ours, await io.read(path));
  compared++;
}
console.log(`${compared} files, ${checks} comparisons, ${faults} differences`);
process.exit(faults || !compared ? 1 : 0);
