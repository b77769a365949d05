import { dirname } from 'node:path';
import {
  API,
  type Checker,
  ModifierFlags,
  type Signature,
  SymbolFlags,
  type Symbol as TsSymbol,
  type Type,
  TypeFlags,
} from 'typescript/sync';
import { PROJECT_ROOT } from '../../support/programs.js';
import { objectOf, type Schema, type Surface } from './compare.js';
import { ENTRY_POINTS, TSCONFIG } from './project.js';

/** The exported types that programs make values of, and among them those that programs never have to read. */
const WRITTEN = /(Options|Props|Request|Tool|Context|Message)$/;
const NEVER_READ = /(Options|Props|Request)$/;
const WRAPPERS = /^(Promise|ReadonlyArray|Array|AsyncIterable|AsyncGenerator)$/;
const PRIMITIVES: [TypeFlags, string][] = [
  [TypeFlags.String | TypeFlags.TemplateLiteral, 'string'],
  [TypeFlags.Number, 'number'],
  [TypeFlags.Null, 'null'],
  [TypeFlags.Undefined, 'undefined'],
];

const isUnder = (symbol: TsSymbol, folder: string): boolean =>
  symbol.declarations.some(({ path }) => path.toLowerCase().startsWith(`${folder.toLowerCase()}/`));
const isOurs = (symbol: TsSymbol) => isUnder(symbol, PROJECT_ROOT) && !isUnder(symbol, `${PROJECT_ROOT}/node_modules`);
const hasModifier = (symbol: TsSymbol, flag: ModifierFlags): boolean =>
  Boolean(((symbol.valueDeclaration?.resolve() as { modifierFlags?: number })?.modifierFlags ?? 0) & flag);

/** Turns the compiler's types into schemas, so that one comparison serves routes and exports alike. */
class TypeReader {
  private readonly open = new Set<number>();

  constructor(
    private readonly checker: Checker,
    private readonly exported: Set<string>,
  ) {}

  schemaOf(type: Type): Schema {
    if (type.isUnionType()) return { anyOf: type.getTypes().map((one) => this.schemaOf(one)) };
    if (type.isLiteralType()) return { const: type.value };
    // A program that names no type argument gets the default, as with `Result = string`.
    const actual = (type.isTypeParameter() && this.checker.getDefaultFromTypeParameter(type)) || type;
    const primitive = PRIMITIVES.find(([flags]) => actual.flags & flags);
    if (primitive) return { type: primitive[1] };
    if (!(type.isObjectType() || type.isIntersectionType()) || this.open.has(type.id)) return {};
    if (type.isTupleType()) return { type: 'array' };

    const symbol = type.getSymbol();
    if (symbol && WRAPPERS.test(symbol.name) && type.isTypeReference()) {
      // A list may hold lists of its own type, as one of JSON values does.
      this.open.add(type.id);
      const items = this.schemaOf(this.checker.getTypeArguments(type)[0] as Type);
      this.open.delete(type.id);
      return { type: symbol.name.endsWith('Array') ? 'array' : symbol.name, items };
    }
    if (symbol && symbol.flags & (SymbolFlags.Class | SymbolFlags.Interface)) {
      const isClass = symbol.flags & SymbolFlags.Class;
      if (!isOurs(symbol) || (isClass && this.exported.has(symbol.name))) return { type: symbol.name };
      // The parts of a client, such as `client.files`, are public. Other classes that are not exported are internal.
      if (isClass && !isUnder(symbol, dirname(ENTRY_POINTS['agent-file-store/client'] as string))) return {};
    }
    this.open.add(type.id);
    const calls = type.getCallSignatures();
    const schema = calls.length > 0 ? { anyOf: calls.map((call) => this.functionOf(call)) } : this.membersOf(type);
    this.open.delete(type.id);
    return schema;
  }

  membersOf(type: Type, wanted = (_: TsSymbol) => true): Schema {
    const members = type
      .getProperties()
      .filter((one) => !/^(#|__[#@])/.test(one.name) && !hasModifier(one, ModifierFlags.Private) && wanted(one));
    const fields = members.map((member) => [member.name, this.schemaOf(this.checker.getTypeOfSymbol(member))]);
    const required = members.filter((member) => !(member.flags & SymbolFlags.Optional)).map(({ name }) => name);
    const values = type.getStringIndexType();
    return { ...objectOf(Object.fromEntries(fields), required), additionalProperties: values && this.schemaOf(values) };
  }

  functionOf(signature: Signature): Schema {
    const parameters = signature.getParameters();
    const fields = parameters.map((one, index) => [index, this.schemaOf(this.checker.getTypeOfSymbol(one))]);
    const required = parameters.flatMap((one, index) => {
      const node = one.valueDeclaration?.resolve() as Schema | undefined;
      return node?.questionToken || node?.initializer || node?.dotDotDotToken ? [] : [String(index)];
    });
    const returns = this.schemaOf(signature.getReturnType());
    return { type: 'function', parameters: objectOf(Object.fromEntries(fields), required), returns };
  }
}

function describeExport(checker: Checker, reader: TypeReader, name: string, symbol: TsSymbol): Surface {
  if (!(symbol.flags & SymbolFlags.Value)) {
    const schema = reader.schemaOf(checker.getDeclaredTypeOfSymbol(symbol));
    return {
      [name]: { ...(WRITTEN.test(name) && { input: schema }), ...(!NEVER_READ.test(name) && { output: schema }) },
    };
  }
  const value = checker.getTypeOfSymbol(symbol);
  if (!(symbol.flags & SymbolFlags.Class)) return { [name]: { output: reader.schemaOf(value) } };
  const instance = checker.getDeclaredTypeOfSymbol(symbol);
  const toImplement = instance.getProperties().filter((member) => hasModifier(member, ModifierFlags.Abstract));
  return {
    [name]: { output: reader.membersOf(instance, isOurs) },
    [`${name} statics`]: { output: reader.membersOf(value, isOurs) },
    [`${name} constructor`]: { output: { anyOf: value.getConstructSignatures().map((one) => reader.functionOf(one)) } },
    // A new abstract member breaks every subclass that a program has written.
    [`${name} subclass`]: { input: { type: 'object', required: toImplement.map((member) => member.name) } },
  };
}

/** Every export of every entry point, with its type. The construct's props and members are among them. */
export async function exportSurface(): Promise<Surface> {
  const surface: Surface = {};
  const compiler = new API({ cwd: PROJECT_ROOT });
  try {
    const checker = compiler.createSnapshot({ openProjects: [TSCONFIG] }).getProjects()[0]?.checker as Checker;
    const exports = Object.entries(ENTRY_POINTS).flatMap(([entry, file]) =>
      checker.getExportsOfModule(checker.getSymbolOfSourceFile(file) as TsSymbol).map((symbol) => ({ entry, symbol })),
    );
    const reader = new TypeReader(checker, new Set(exports.map(({ symbol }) => symbol.name)));
    for (const { entry, symbol } of exports) {
      const target = symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
      Object.assign(surface, describeExport(checker, reader, `${entry} ${symbol.name}`, target));
    }
  } finally {
    compiler.close();
  }
  for (const [entry, file] of Object.entries(ENTRY_POINTS)) {
    // An adapter cannot load without its framework. `test:frameworks` imports each from the installed package.
    if (file.includes('/adapters/')) continue;
    const values = Object.entries(await import(file));
    for (const [name, value] of values) surface[`${entry} ${name} at run time`] = { output: { const: typeof value } };
  }
  return surface;
}
