// The view of the commits that changed the selected lines.

import * as vscode from "vscode";
import type { Change, Server } from "./server.ts";

const VIEW = "textmerge.lineHistory";
const OPEN = "textmerge.openChange";
const Kind = vscode.SymbolKind;
const FUNCTIONS = [Kind.Constructor, Kind.Function, Kind.Method];
/** What holds a function that has no name of its own, as in `const f = () => {}`. */
const HOLDERS = [Kind.Constant, Kind.Field, Kind.Property, Kind.Variable];

export class HistoryView implements vscode.Disposable {
  readonly #server: Server;
  readonly #changed = new vscode.EventEmitter<void>();
  readonly #view: vscode.TreeView<vscode.TreeItem>;
  readonly #command: vscode.Disposable;
  #items: vscode.TreeItem[] = [];

  constructor(server: Server) {
    this.#server = server;
    this.#command = vscode.commands.registerCommand(OPEN, (uri, change) => this.#open(uri, change));
    this.#view = vscode.window.createTreeView<vscode.TreeItem>(VIEW, {
      treeDataProvider: {
        onDidChangeTreeData: this.#changed.event,
        getChildren: (parent) => (parent ? [] : this.#items),
        getTreeItem: (item) => item,
      },
    });
  }

  /** Lists the history of the selection, or else of the function or the line at the cursor. */
  async show({ document, selection }: vscode.TextEditor): Promise<void> {
    const symbol = selection.isEmpty ? await functionAt(document, selection.active) : undefined;
    const range = symbol?.range ?? selection;
    const changes = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "Reading history" },
      () => this.#server.history(document, range),
    );
    this.#items = changes.map((change) => itemOf(document.uri, change));
    const lines = `${range.start.line + 1}-${range.end.line + 1}`;
    this.#view.description = `${document.uri.path.split("/").pop()}: ${symbol?.name ?? lines}`;
    this.#view.message = changes.length > 0 ? "" : "These lines have no history.";
    this.#changed.fire();
    await vscode.commands.executeCommand("setContext", "textmerge.hasHistory", true);
    await vscode.commands.executeCommand(`${VIEW}.focus`);
  }

  dispose(): void {
    vscode.Disposable.from(this.#command, this.#view, this.#changed).dispose();
  }

  async #open(uri: vscode.Uri, { id, before, after, line }: Change): Promise<void> {
    const document = await vscode.workspace.openTextDocument(uri);
    const right = after ? await this.#server.version(document, after) : uri;
    const options = { selection: new vscode.Range(line ?? 0, 0, line ?? 0, 0) };
    if (!before) {
      await vscode.window.showTextDocument(right, options);
      return;
    }
    const left = await this.#server.version(document, before);
    const title = `${right.path.split("/").pop()} (${after ? id : "not committed"})`;
    await vscode.commands.executeCommand("vscode.diff", left, right, title, options);
  }
}

function itemOf(uri: vscode.Uri, change: Change): vscode.TreeItem {
  const { id, subject, byline, note, message } = change;
  return {
    label: subject,
    description: note ? `${note} · ${byline}` : byline,
    // A string is shown as text, never as Markdown.
    tooltip: `${id} ${byline}\n\n${message}`,
    iconPath: new vscode.ThemeIcon(note ? "arrow-swap" : "git-commit"),
    command: { title: "Open the change", command: OPEN, arguments: [uri, change] },
  };
}

/** The innermost function at `position`, if the language's own extension knows of one. */
async function functionAt(
  document: vscode.TextDocument,
  position: vscode.Position,
): Promise<vscode.DocumentSymbol | undefined> {
  let level = await vscode.commands.executeCommand<vscode.DocumentSymbol[] | undefined>(
    "vscode.executeDocumentSymbolProvider",
    document.uri,
  );
  let found: vscode.DocumentSymbol | undefined;
  while (level) {
    const around = level.find(({ range }) => range.contains(position));
    if (!around) break;
    const isHolder = HOLDERS.includes(around.kind) && !around.range.isSingleLine;
    if (FUNCTIONS.includes(around.kind) || (isHolder && !found)) found = around;
    level = around.children;
  }
  return found;
}
