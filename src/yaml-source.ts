import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type Document,
  type ErrorCode,
  type Node,
} from 'yaml';
import { fieldName } from './config-check.js';
import { InvalidFileError, type Fault } from './text-file.js';

export type Path = readonly (string | number)[];

const MAX_DEPTH = 100;
const MAX_ALIASES = 5_000;
/** Counted with every alias expanded. */
const MAX_VALUES = 500_000;
const TOO_DEEP = `The nesting is deeper than ${MAX_DEPTH} levels, which is the limit. Flatten it.`;

/** The parser's own words for these speak to programmers, or give no remedy. */
const SYNTAX_MESSAGES: Partial<Record<ErrorCode, string>> = {
  MULTIPLE_DOCS: 'A second YAML document starts here. Keep one document in each file.',
  RESOURCE_EXHAUSTION: TOO_DEEP,
  TAB_AS_INDENT: 'YAML does not allow a tab as indentation. Use spaces.',
};

/** A YAML or JSON file that is well formed and within the limits, and knows its lines. */
export class YamlSource {
  readonly document: Document;
  private readonly lines = new LineCounter();
  private readonly aliased = new Map<Node, Node>();

  /** Throws `InvalidFileError`. */
  constructor(
    readonly file: string,
    text: string,
  ) {
    const document = parseDocument(text, {
      lineCounter: this.lines,
      schema: 'core',
      merge: true,
      prettyErrors: false,
      logLevel: 'error',
      // The parser's own test takes quadratic time, and does not name the key.
      uniqueKeys: false,
    });
    this.document = document;
    // Later syntax errors mostly follow from the first.
    const [error] = document.errors;
    if (error) {
      const message =
        SYNTAX_MESSAGES[error.code] ??
        `${error.message}. Check the indentation, brackets and quotes here.`;
      throw new InvalidFileError([{ file, line: this.lines.linePos(error.pos[0]).line, message }]);
    }
    this.checkStructure();
  }

  /** The document as plain data, with aliases and merge keys applied. */
  value(): unknown {
    return this.document.toJS({ maxAliasCount: -1 });
  }

  /** The line of a field, or else of the nearest one around it that the file holds. */
  lineOf(path: Path): number {
    let node: unknown = this.document.contents;
    let line = this.lineAt(node);
    for (const step of path) {
      const found = this.child(node, step);
      if (!found) break;
      node = found.value;
      line = this.lineAt(found.key);
    }
    return line;
  }

  fault(path: Path, message: string): Fault {
    return { file: this.file, line: this.lineOf(path), field: fieldName(path), message };
  }

  private lineAt(node: unknown): number {
    return isNode(node) && node.range ? this.lines.linePos(node.range[0]).line : 1;
  }

  private resolve(node: unknown): unknown {
    return isAlias(node) ? this.aliased.get(node) : node;
  }

  private mergedInto(value: unknown): unknown[] {
    const source = this.resolve(value);
    return isSeq(source) ? source.items.map((item) => this.resolve(item)) : [source];
  }

  private child(
    parent: unknown,
    step: string | number,
  ): { key: unknown; value: unknown } | undefined {
    const node = this.resolve(parent);
    if (isSeq(node)) {
      const item = node.items[Number(step)];
      return item ? { key: item, value: item } : undefined;
    }
    if (!isMap(node)) return undefined;
    return (
      node.items.find(({ key }) => keyText(key) === String(step)) ??
      node.items
        .filter(({ key }) => isMergeKey(key))
        .flatMap(({ value }) => this.mergedInto(value))
        .map((merged) => this.child(merged, step))
        .find(Boolean)
    );
  }

  /** Measures the document as if its aliases were expanded, without expanding them. */
  private checkStructure(): void {
    const faults: Fault[] = [];
    const anchors = new Map<string, Node>();
    const extents = new Map<Node, Extent>();
    const report = (node: unknown, path: Path, message: string): void => {
      faults.push({ file: this.file, line: this.lineAt(node), field: fieldName(path), message });
    };
    const refuse = (node: Node, message: string): never => {
      report(node, [], message);
      throw new InvalidFileError(faults);
    };

    const measure = (node: unknown, path: Path): Extent => {
      if (!isNode(node)) return LEAF;
      if (path.length > MAX_DEPTH) return refuse(node, TOO_DEEP);
      if (isAlias(node)) {
        const target = anchors.get(node.source);
        const extent = target && extents.get(target);
        if (!extent) {
          const message = `*${node.source} is an alias, and no complete anchor &${node.source} comes before it. If it is text, put it in quotes.`;
          report(node, path, message);
          return LEAF;
        }
        if (this.aliased.set(node, target).size > MAX_ALIASES) {
          refuse(node, `There are more than ${MAX_ALIASES} aliases, which is the limit.`);
        }
        return path.length + extent.depth > MAX_DEPTH ? refuse(node, TOO_DEEP) : extent;
      }

      if (node.anchor) anchors.set(node.anchor, node);
      const extent = { ...LEAF };
      const include = (child: unknown, step: string | number): void => {
        const { values, depth } = measure(child, [...path, step]);
        extent.values += values;
        extent.depth = Math.max(extent.depth, depth + 1);
      };
      if (isSeq(node)) node.items.forEach(include);
      const seen = new Map<string, unknown>();
      for (const { key, value } of isMap(node) ? node.items : []) {
        const name = keyText(key);
        include(key, name);
        include(value, name);
        if (isMergeKey(key)) {
          if (!this.mergedInto(value).every((merged) => !merged || isMap(merged)) || !value) {
            report(key, path, '"<<" takes the alias of a map, or a list of such aliases.');
          }
        } else if (seen.has(name)) {
          const message = `This key is already on line ${this.lineAt(seen.get(name))}. Keep one of the two.`;
          report(key, [...path, name], message);
        } else seen.set(name, key);
      }
      if (extent.values > MAX_VALUES) {
        refuse(
          node,
          `With its aliases expanded, this holds more than ${MAX_VALUES} values, which is the limit.`,
        );
      }
      if (node.anchor) extents.set(node, extent);
      return extent;
    };

    measure(this.document.contents, []);
    if (faults.length > 0) throw new InvalidFileError(faults);
  }
}

interface Extent {
  readonly values: number;
  readonly depth: number;
}

const LEAF = { values: 1, depth: 0 };

function keyText(key: unknown): string {
  return isScalar(key) ? (key.source ?? String(key.value)) : JSON.stringify(key);
}

function isMergeKey(key: unknown): boolean {
  return isScalar(key) && typeof key.value === 'symbol';
}
