import ts from 'typescript';

const printer = ts.createPrinter({ removeComments: true });

/** A line for each export of the package, and for each of its public members. */
export function typescriptSurface(): string[] {
  const config = ts.getParsedCommandLineOfConfigFile('scripts/tsconfig.types.json', undefined, {
    ...ts.sys,
    onUnRecoverableConfigFileDiagnostic: () => undefined,
  })!;
  const program = ts.createProgram(config.fileNames, { ...config.options, noLib: true });
  const checker = program.getTypeChecker();
  const index = checker.getSymbolAtLocation(program.getSourceFile('cdk/index.ts')!)!;
  return checker.getExportsOfModule(index).flatMap((symbol) => {
    const target = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    const declaration = target.declarations![0]!;
    if (!ts.isClassDeclaration(declaration) && !ts.isInterfaceDeclaration(declaration)) {
      return textOf(declaration);
    }
    const parents = declaration.heritageClauses?.map(textOf) ?? [];
    return [
      ['export', symbol.name, ...parents].join(' '),
      ...[...declaration.members]
        .filter((member) => !(ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Private))
        .map((member) => `export ${symbol.name}: ${signatureOf(member)}`),
    ];
  });
}

function textOf(node: ts.Node): string {
  return printer
    .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
    .replace(/\s+/g, ' ')
    .replace(/^ |;$/g, '');
}

function signatureOf(member: ts.ClassElement | ts.TypeElement): string {
  const body = (member as ts.MethodDeclaration).body;
  return body ? textOf(member).slice(0, -textOf(body).length).trim() : textOf(member);
}
