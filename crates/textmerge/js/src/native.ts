// The WebAssembly is inside this module and starts at once. A file beside it would need a set-up
// call or a top-level `await`, and each bundler would have to be told of it.

import packed from "packed-module";
import { inflateSync } from "fflate";
import { initSync } from "#glue";

initSync({ module: inflateSync(packed) });

export * from "#glue";
