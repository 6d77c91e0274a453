/** The entry point's WebAssembly, deflated. `pack.js` puts it in. */
declare module "packed-module" {
  const bytes: Uint8Array;
  export default bytes;
}
