// The language server, and the requests of its own that docs/editors.md describes.

import process from "node:process";
import * as vscode from "vscode";
import { LanguageClient, type Range } from "vscode-languageclient/node.js";

export interface Commit {
  /** Absent, as the shades are, for text that is not committed. */
  id?: string;
  label: string;
  author: string;
  age: string;
  ageShade?: number;
  authorShade?: number;
}

export interface Run {
  range: vscode.Range;
  commit: Commit;
}

/** A file in some commit. Only the server reads it. */
export type Version = object;

export interface Change {
  id: string;
  subject: string;
  byline: string;
  message: string;
  note: string | null;
  before: Version | null;
  after: Version | null;
  line: number | null;
}

/** What a request is about. */
interface Place {
  textDocument: { uri: string };
  range: Range | null | undefined;
}

/** A file that the server wrote. */
interface Page {
  uri: string;
  line: number;
}

const OPEN_BEFORE = "textmerge.openBefore";

/** `text` for the status bar or a lens, where `$(name)` would be an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

/** The settings that are the server's. One that the user has not set is left to git's settings. */
const SETTINGS = ["format", "ignoreRefactoring", "ignoreWhitespace", "index"];

export class Server {
  readonly #client: LanguageClient;
  /** For each old version, the place from which the reader last stepped back to it. */
  readonly #cameFrom = new Map<string, vscode.Location>();
  #byWords = false;

  constructor(context: vscode.ExtensionContext) {
    const own = context.asAbsolutePath(
      `bin/textmerge${process.platform === "win32" ? ".exe" : ""}`,
    );
    const command = vscode.workspace.getConfiguration("textmerge").get<string>("path") || own;
    this.#client = new LanguageClient(
      "textmerge",
      { command, args: ["lsp"] },
      {
        documentSelector: [{ scheme: "file" }],
        initializationOptions: () => this.#settings(),
        middleware: {
          // A code action steps back too.
          executeCommand: async (name, args, next) => {
            const page = await next(name, args);
            if (name === OPEN_BEFORE && page) this.#noteStep(args[0], page);
            return page;
          },
          provideCodeLenses: async (document, token, next) => {
            const lenses = await next(document, token);
            for (const { command } of lenses ?? []) {
              if (command) command.title = withoutIcons(command.title);
            }
            return lenses;
          },
        },
      },
    );
    this.#client.registerFeature({
      fillClientCapabilities: (capabilities) => {
        capabilities.experimental = { textmerge: true };
      },
      initialize: () => undefined,
      getState: () => ({ kind: "static" }),
      clear: () => undefined,
    });
  }

  start(): Promise<void> {
    return this.#client.start();
  }

  stop(): Promise<void> {
    return this.#client.stop();
  }

  /** Calls `listener` after a commit, a checkout or a change of settings. */
  onChange(listener: () => void): vscode.Disposable {
    return this.#client.onNotification("textmerge/changed", listener);
  }

  /** Sends the settings again. With `byWords`, a hover is about the word. */
  configure(byWords = this.#byWords): Promise<void> {
    this.#byWords = byWords;
    const settings = { textmerge: this.#settings() };
    return this.#client.sendNotification("workspace/didChangeConfiguration", { settings });
  }

  async blame(
    document: vscode.TextDocument,
    words: boolean,
    token: vscode.CancellationToken,
  ): Promise<Run[]> {
    type Blame = { runs: { range: Range; commit: number }[]; commits: Commit[] } | null;
    const params = { ...this.#at(document), words };
    const blame = await this.#client.sendRequest<Blame>("textmerge/blame", params, token);
    return (blame?.runs ?? []).flatMap((run) => {
      const commit = blame?.commits[run.commit];
      const range = this.#client.protocol2CodeConverter.asRange(run.range);
      return commit ? { range, commit } : [];
    });
  }

  async history(document: vscode.TextDocument, range: vscode.Range): Promise<Change[]> {
    const params = this.#at(document, range);
    return (await this.#client.sendRequest<Change[] | null>("textmerge/history", params)) ?? [];
  }

  /** A file that holds `version`, which is of the history of `document`. */
  async version(document: vscode.TextDocument, version: Version): Promise<vscode.Uri> {
    const page = await this.#page("textmerge/version", { ...this.#at(document), version });
    return vscode.Uri.parse(page.uri);
  }

  /** Has the server open the file as it was before the last change of `range`. */
  async openBefore(document: vscode.TextDocument, range: vscode.Range): Promise<vscode.Location> {
    const at = this.#at(document, range);
    const command = { command: OPEN_BEFORE, arguments: [at] };
    const page = await this.#page("workspace/executeCommand", command);
    this.#noteStep(at, page);
    return new vscode.Location(vscode.Uri.parse(page.uri), new vscode.Position(page.line, 0));
  }

  /** The place from which the reader stepped back to `document`, if they did. */
  cameFrom(document: vscode.TextDocument): vscode.Location | undefined {
    return this.#cameFrom.get(document.uri.toString());
  }

  #noteStep({ textDocument, range }: Place, page: Page): void {
    const lines = this.#client.protocol2CodeConverter.asRange(range) ?? new vscode.Position(0, 0);
    const from = new vscode.Location(vscode.Uri.parse(textDocument.uri), lines);
    this.#cameFrom.set(vscode.Uri.parse(page.uri).toString(), from);
  }

  async #page(method: string, params: object): Promise<Page> {
    const page = await this.#client.sendRequest<Page | null>(method, params);
    if (!page) throw new Error("this file has no history");
    return page;
  }

  #at(document: vscode.TextDocument, range?: vscode.Range): Place {
    const convert = this.#client.code2ProtocolConverter;
    return {
      textDocument: convert.asTextDocumentIdentifier(document),
      range: convert.asRange(range),
    };
  }

  #settings(): object {
    const all = vscode.workspace.getConfiguration("textmerge");
    const chosen = SETTINGS.map((name) => {
      const setting = all.inspect(name);
      return [name, setting?.workspaceValue ?? setting?.globalValue];
    });
    return { ...Object.fromEntries(chosen), hints: "off", words: this.#byWords };
  }
}
