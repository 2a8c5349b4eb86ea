// Prints where three.js puts the corners of a glTF model's triangles, a line for each pose.
// node three_poses.mjs NODE_MODULES FILE ANIMATION SECONDS..., where animation 0 is the rest pose.
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [modules, file, ...moments] = process.argv.slice(2);
const load = (name) => import(pathToFileURL(resolve(modules, "three", name)));
const THREE = await load("build/three.module.js");
const { GLTFLoader } = await load("examples/jsm/loaders/GLTFLoader.js");
const { MeshoptDecoder } = await load("examples/jsm/libs/meshopt_decoder.module.js");

// Its file loader expects a browser.
globalThis.ProgressEvent ??= class {};
const manager = new THREE.LoadingManager().setURLModifier((uri) =>
  uri.startsWith("data:") ? uri : "data:;base64," + readFileSync(resolve(dirname(file), decodeURI(uri)), "base64"),
);
const loader = new GLTFLoader(manager).setMeshoptDecoder(MeshoptDecoder);
loader.register(() => ({ name: "no textures", loadTexture: async () => null }));

for (let i = 0; i < moments.length; i += 2) {
  const { scene, animations } = await loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, "");
  if (moments[i] > 0) {
    const mixer = new THREE.AnimationMixer(scene);
    const action = mixer.clipAction(animations[moments[i] - 1]).setLoop(THREE.LoopOnce);
    action.clampWhenFinished = true;
    action.play();
    mixer.update(Number(moments[i + 1]));
  }
  scene.updateMatrixWorld(true);
  const numbers = [];
  scene.traverse((mesh) => {
    if (!mesh.isMesh) return;
    const { index, attributes } = mesh.geometry;
    for (let corner = 0; corner < (index ?? attributes.position).count; corner++) {
      const vertex = mesh.getVertexPosition(index ? index.getX(corner) : corner, new THREE.Vector3());
      numbers.push(...vertex.applyMatrix4(mesh.matrixWorld));
    }
  });
  console.log(numbers.join(" "));
}
