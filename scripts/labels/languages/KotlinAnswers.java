// Prints what Kotlin's compiler binds each name to, as the JSON of `Answers`. Arguments: Kotlin's `lib`, the root.
// The files come on standard input. This uses the K1 front end, whose bindings can be read even where code has errors.

import com.intellij.openapi.util.Disposer;
import com.intellij.psi.PsiElement;
import com.intellij.psi.util.PsiTreeUtil;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.*;
import java.util.stream.Collectors;
import org.jetbrains.kotlin.cli.common.config.ContentRootsKt;
import org.jetbrains.kotlin.cli.common.messages.MessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.cli.jvm.config.JvmContentRootsKt;
import org.jetbrains.kotlin.config.*;
import org.jetbrains.kotlin.descriptors.*;
import org.jetbrains.kotlin.descriptors.impl.TypeAliasConstructorDescriptor;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.resolve.*;
import org.jetbrains.kotlin.resolve.calls.util.CallUtilKt;
import org.jetbrains.kotlin.resolve.calls.util.FakeCallableDescriptorForObject;
import org.jetbrains.kotlin.types.error.ErrorUtils;

public class KotlinAnswers {
    static Path root;
    static BindingContext bindings;

    public static void main(String[] arguments) {
        root = Path.of(arguments[1]);
        var paths = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).lines().toList();
        var definitions = new ArrayList<Object>();
        var uses = new ArrayList<Object>();
        for (KtFile file : analysed(new File(arguments[0]), paths)) {
            for (var each : PsiTreeUtil.findChildrenOfType(file, KtNamedDeclaration.class)) {
                if (kindOf(each) != null) definitions.add(definition(each));
            }
            for (var each : PsiTreeUtil.findChildrenOfType(file, KtSimpleNameExpression.class)) {
                if (each.getReferencedNameElementType() == KtTokens.IDENTIFIER
                        && !(each instanceof KtEnumEntrySuperclassReferenceExpression)) {
                    uses.add(List.of(pathOf(each), lineOf(each), each.getReferencedName(), meanings(each)));
                }
            }
        }
        System.out.println(json(List.of("kotlinc " + KotlinCompilerVersion.VERSION, paths, definitions, uses)));
        System.exit(0);
    }

    static List<KtFile> analysed(File libraries, List<String> paths) {
        var settings = new CompilerConfiguration();
        settings.put(CommonConfigurationKeys.MODULE_NAME, "main");
        settings.put(CommonConfigurationKeys.MESSAGE_COLLECTOR_KEY, MessageCollector.Companion.getNONE());
        settings.put(CommonConfigurationKeys.LANGUAGE_VERSION_SETTINGS, new LanguageVersionSettingsImpl(
            LanguageVersion.KOTLIN_1_9, ApiVersion.LATEST_STABLE, Map.of(AnalysisFlags.getSkipMetadataVersionCheck(), true),
            Map.of(LanguageFeature.MultiPlatformProjects, LanguageFeature.State.ENABLED)));
        settings.put(JVMConfigurationKeys.JDK_HOME, new File(System.getProperty("java.home")));
        JvmContentRootsKt.configureJdkClasspathRoots(settings);
        for (var name : List.of("kotlin-stdlib", "kotlin-reflect", "kotlin-test", "kotlinx-coroutines-core-jvm")) {
            JvmContentRootsKt.addJvmClasspathRoot(settings, new File(libraries, name + ".jar"));
        }
        for (var path : paths) {
            ContentRootsKt.addKotlinSourceRoot(settings, root.resolve(path).toString(), path.contains("/common"));
        }
        var environment = KotlinCoreEnvironment.createForProduction(
            Disposer.newDisposable(), settings, EnvironmentConfigFiles.JVM_CONFIG_FILES);
        var trace = new NoScopeRecordCliBindingTrace(environment.getProject());
        TopDownAnalyzerFacadeForJVM.analyzeFilesWithJavaIntegration(
            environment.getProject(), environment.getSourceFiles(), trace, settings, environment::createPackagePartProvider);
        bindings = trace.getBindingContext();
        return environment.getSourceFiles();
    }

    /** Null for what is not asked about: locals, parameters, and the members of what has no name. */
    static String kindOf(KtNamedDeclaration it) {
        var holder = PsiTreeUtil.getParentOfType(it, KtClassOrObject.class);
        if (it.getNameIdentifier() == null || (holder != null && holder.isLocal())) return null;
        if (it instanceof KtParameter parameter) return parameter.hasValOrVar() ? "field" : null;
        if (KtPsiUtil.isLocal(it)) return null;
        if (it instanceof KtEnumEntry || it instanceof KtProperty) return "field";
        if (it instanceof KtNamedFunction) return holder == null ? "function" : "method";
        return it instanceof KtClassOrObject || it instanceof KtTypeAlias ? "type" : null;
    }

    static List<Object> definition(KtNamedDeclaration it) {
        DeclarationDescriptor declared = it instanceof KtParameter
            ? bindings.get(BindingContext.PRIMARY_CONSTRUCTOR_PARAMETER, it)
            : bindings.get(BindingContext.DECLARATION_TO_DESCRIPTOR, it);
        var overrides = new TreeSet<String>();
        if (declared instanceof CallableMemberDescriptor member) {
            for (var base : member.getOverriddenDescriptors()) overrides.addAll(keysOf(base));
        }
        return List.of(keyOf(it), it.getName(), kindOf(it), pathOf(it), lineOf(it.getNameIdentifier()), overrides);
    }

    static Set<String> meanings(KtSimpleNameExpression name) {
        var keys = new TreeSet<String>();
        if (name instanceof KtLabelReferenceExpression) return keys; // `this@Name` means a receiver, by a name.
        DeclarationDescriptor target = bindings.get(BindingContext.SHORT_REFERENCE_TO_COMPANION_OBJECT, name);
        if (target == null) target = bindings.get(BindingContext.REFERENCE_TARGET, name);
        var call = CallUtilKt.getResolvedCall(name, bindings);
        if (target != null && (call == null || call.getStatus().isSuccess())) keys.addAll(keysOf(target));
        // An import means all the overloads. Anywhere else, several candidates are a failure to choose.
        var several = bindings.get(BindingContext.AMBIGUOUS_REFERENCE_TARGET, name);
        if (several != null && PsiTreeUtil.getParentOfType(name, KtImportDirective.class) != null) {
            for (var each : several) keys.addAll(keysOf(each));
        }
        return keys;
    }

    /** What the compiler makes up stands for the declarations behind it, and a constructor for its type. */
    static List<String> keysOf(DeclarationDescriptor it) {
        if (ErrorUtils.isError(it)) return List.of();
        if (it instanceof FakeCallableDescriptorForObject object) return keysOf(object.getReferencedDescriptor());
        if (it instanceof ImportedFromObjectCallableDescriptor<?> imported) return keysOf(imported.getCallableFromObject());
        if (it instanceof TypeAliasConstructorDescriptor alias) return keysOf(alias.getTypeAliasDescriptor());
        if (it instanceof ConstructorDescriptor constructor) return keysOf(constructor.getConstructedClass());
        if (it instanceof org.jetbrains.kotlin.resolve.sam.SamConstructorDescriptor sam) {
            return keysOf(sam.getBaseDescriptorForSynthetic());
        }
        if (it instanceof CallableMemberDescriptor member && member.getKind() != CallableMemberDescriptor.Kind.DECLARATION) {
            var bases = member.getOverriddenDescriptors().stream().flatMap(base -> keysOf(base).stream()).toList();
            return bases.isEmpty() ? List.of("generated") : bases;
        }
        PsiElement source = DescriptorToSourceUtils.getSourceFromDescriptor(it.getOriginal());
        return List.of(source instanceof KtElement ? keyOf(source) : DescriptorUtils.getFqName(it).asString());
    }

    static String keyOf(PsiElement declaration) {
        return pathOf(declaration) + ":" + declaration.getTextOffset();
    }

    static String pathOf(PsiElement element) {
        var file = Path.of(element.getContainingFile().getVirtualFile().getPath());
        return root.relativize(file).toString().replace(File.separatorChar, '/');
    }

    static int lineOf(PsiElement element) {
        return element.getContainingFile().getViewProvider().getDocument().getLineNumber(element.getTextOffset()) + 1;
    }

    static String json(Object value) {
        if (value instanceof Collection<?> items) {
            return items.stream().map(KotlinAnswers::json).collect(Collectors.joining(",", "[", "]"));
        }
        if (value instanceof Integer) return value.toString();
        return value.toString().chars()
            .mapToObj(c -> c < ' ' || c > '~' || c == '"' || c == '\\' ? "\\u%04x".formatted(c) : Character.toString(c))
            .collect(Collectors.joining("", "\"", "\""));
    }
}
