// Print what tsc binds each name of a project to, as the rows of `BoundName` in compilers.py.
const path = require("node:path");
const [tools, root, tsconfig] = process.argv.slice(2);
const ts = require(path.join(tools, "node_modules/typescript"));

const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
const config = ts.getParsedCommandLineOfConfigFile(tsconfig, {}, host);
const program = ts.createProgram(config.fileNames, config.options);
const checker = program.getTypeChecker();
const lineOf = (node) => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;

function propertiesOf(type, name) {
  const types = type ? (type.isUnion() ? type.types : [type]) : [];
  return types.map((each) => checker.getApparentType(each).getProperty(name));
}

// A key or an attribute is a use of the property that its context expects, as "find all references" has it.
function symbolsAt(node) {
  const parent = node.parent;
  const isKey = ts.isObjectLiteralElement(parent) && parent.name === node;
  const expected = isKey ? propertiesOf(checker.getContextualType(parent.parent), node.text) : [];
  if (ts.isShorthandPropertyAssignment(parent)) return [...expected, checker.getShorthandAssignmentValueSymbol(parent)];
  if (isKey) return expected;
  if (ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent) && !parent.dotDotDotToken) {
    if ((parent.propertyName ?? parent.name) === node) return propertiesOf(checker.getTypeAtLocation(parent.parent), node.text);
  }
  return [checker.getSymbolAtLocation(node)];
}

const rows = [];
for (const name of config.fileNames) {
  (function visit(node) {
    const tag = node.parent?.tagName === node;
    if (ts.isIdentifier(node) && !(tag && /^[a-z]/.test(node.text))) {
      const declarations = symbolsAt(node)
        .map((symbol) => (symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol))
        .flatMap((symbol) => symbol?.declarations ?? [])
        .filter((each) => each.name && each.name !== node && ts.isIdentifier(each.name) && !ts.isModuleDeclaration(each))
        .map((each) => [each.getSourceFile().fileName, lineOf(each.name), each.name.text]);
      rows.push([path.relative(root, name), lineOf(node), node.text, declarations]);
    }
    ts.forEachChild(node, visit);
  })(program.getSourceFile(name));
}
process.stdout.write(JSON.stringify(rows));
