// Read a request from csharp.py, and print what Roslyn binds each name of its projects to, as `Answers`.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var reader = new Reader(JsonSerializer.Deserialize<Request>(Console.In.ReadToEnd()));
Console.Write(JsonSerializer.Serialize(reader.Answers()));

record Project(string Path, string[] Files, string[] Usings, string[] References, string[] Symbols)
{
    public string Name => System.IO.Path.GetFileNameWithoutExtension(Path);
}

record Request(string Root, string[] Framework, Project[] Projects);

class Reader(Request request)
{
    readonly MetadataReference[] framework = [.. request.Framework.Select(it => MetadataReference.CreateFromFile(it))];
    readonly Dictionary<Project, CSharpCompilation> compilations = [];
    readonly HashSet<string> files = [];
    readonly List<ISymbol> definitions = [];
    readonly List<(ISymbol Member, ISymbol Base)> overrides = [];
    readonly List<object[]> uses = [];

    public object[] Answers()
    {
        foreach (var compilation in request.Projects.Select(Compiled))
            foreach (var tree in compilation.SyntaxTrees.Where(it => it.FilePath != "" && files.Add(it.FilePath)))
                Read(compilation.GetSemanticModel(tree));
        var bases = overrides.ToLookup(it => Key(it.Member), it => Key(it.Base));
        var rows = definitions.DistinctBy(Key).Select(it =>
        {
            var place = it.Locations[0].GetLineSpan();
            return new object[] { Key(it), it.Name, Kind(it), place.Path, place.StartLinePosition.Line + 1, bases[Key(it)] };
        });
        return [$"Roslyn {typeof(Compilation).Assembly.GetName().Version.ToString(2)}", files, rows, uses];
    }

    IEnumerable<Project> Needed(Project project) => request.Projects
        .Where(it => project.References.Contains(it.Path))
        .SelectMany(it => Needed(it).Append(it))
        .Distinct();

    CSharpCompilation Compiled(Project project)
    {
        if (compilations.TryGetValue(project, out var known))
            return known;
        var options = new CSharpParseOptions(LanguageVersion.Preview, preprocessorSymbols: project.Symbols);
        // A project shows its internals to its tests by a signing key or a build step, and neither is here.
        var friends = request.Projects.Select(it =>
            $"[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"{it.Name}\")]");
        var trees = project.Files
            .Where(File.Exists)
            .Select(it => CSharpSyntaxTree.ParseText(File.ReadAllText(it), options, Path.GetRelativePath(request.Root, it)))
            .Append(CSharpSyntaxTree.ParseText(string.Join("\n", project.Usings.Concat(friends)), options));
        var references = framework.Concat(Needed(project).Select(it => Compiled(it).ToMetadataReference()));
        return compilations[project] = CSharpCompilation.Create(
            project.Name, trees, references, new(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));
    }

    void Read(SemanticModel model)
    {
        var root = model.SyntaxTree.GetRoot();
        foreach (var node in root.DescendantNodes())
        {
            if (node is SimpleNameSyntax name && !name.IsVar)
                Use(name.Identifier, Meant(model, name));
            // These run a type's constructor without naming the type.
            else if (node is ImplicitObjectCreationExpressionSyntax created)
                Use(created.NewKeyword, model.GetTypeInfo(created).Type, judged: false);
            else if (node is ConstructorInitializerSyntax chained)
                Use(chained.ThisOrBaseKeyword, model.GetSymbolInfo(chained).Symbol?.ContainingType, judged: false);
            else if (node is MemberDeclarationSyntax or VariableDeclaratorSyntax or ParameterSyntax)
                Declare(node, model.GetDeclaredSymbol(node));
        }
        foreach (var dropped in root.DescendantTrivia().Where(it => it.IsKind(SyntaxKind.DisabledTextTrivia)))
            foreach (Match word in Regex.Matches(dropped.ToString(), @"\w+"))
                uses.Add([root.SyntaxTree.FilePath, Line(root.SyntaxTree, dropped.SpanStart + word.Index), word.Value, Array.Empty<string>()]);
    }

    static ISymbol Meant(SemanticModel model, SimpleNameSyntax name) => model.GetSymbolInfo(name).Symbol switch
    {
        IMethodSymbol { MethodKind: MethodKind.Constructor } attribute => attribute.ContainingType,
        IMethodSymbol { ReducedFrom: { } extension } => extension,
        ITypeSymbol { TypeKind: TypeKind.Error } => null,
        // A named argument of a record's constructor is also the name of its property.
        IParameterSymbol { ContainingType.IsRecord: true } => null,
        var symbol => symbol,
    };

    void Declare(SyntaxNode node, ISymbol symbol)
    {
        if (symbol is IParameterSymbol && node.Parent.Parent is RecordDeclarationSyntax)
            symbol = symbol.ContainingType.GetMembers(symbol.Name).FirstOrDefault();
        var name = node.ChildTokens().LastOrDefault(it => it.IsKind(SyntaxKind.IdentifierToken));
        if (symbol is null || name == default)
            return;
        var isConstructor = symbol is IMethodSymbol { MethodKind: MethodKind.Constructor or MethodKind.StaticConstructor or MethodKind.Destructor };
        Use(name, isConstructor ? symbol.ContainingType : symbol, judged: false);
        if (Kind(symbol) is null)
            return;
        definitions.Add(symbol);
        ISymbol overridden = symbol switch
        {
            IMethodSymbol method => method.OverriddenMethod,
            IPropertySymbol property => property.OverriddenProperty,
            IEventSymbol raised => raised.OverriddenEvent,
            _ => null,
        };
        if (overridden is not null)
            overrides.Add((symbol, overridden));
        if (symbol is INamedTypeSymbol type)
            foreach (var required in type.AllInterfaces.SelectMany(it => it.GetMembers()))
                if (type.FindImplementationForInterfaceMember(required) is { } member && Key(member) != Key(required))
                    overrides.Add((member, required));
    }

    void Use(SyntaxToken name, ISymbol symbol, bool judged = true)
    {
        string[] keys = symbol is null ? [] : [Key(symbol)];
        uses.Add([name.SyntaxTree.FilePath, Line(name.SyntaxTree, name.SpanStart), name.ValueText, keys, judged]);
    }

    static int Line(SyntaxTree tree, int offset) => tree.GetText().Lines.IndexOf(offset) + 1;

    static string Key(ISymbol symbol) =>
        $"{symbol.ContainingAssembly?.Name} {symbol.OriginalDefinition.GetDocumentationCommentId()}";

    // Constructors, operators and indexers are left out, since many of their uses name nothing.
    static string Kind(ISymbol symbol) => symbol switch
    {
        IMethodSymbol { MethodKind: MethodKind.Ordinary } => "method",
        INamedTypeSymbol { IsExtension: false } => "type",
        IPropertySymbol { IsIndexer: false } => "property",
        IFieldSymbol { IsConst: true } => "constant",
        IFieldSymbol or IEventSymbol => "field",
        _ => null,
    };
}
