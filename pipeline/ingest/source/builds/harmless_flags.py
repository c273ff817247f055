"""Which flags of a command a compiler may be asked with, and which do not matter to the answer.

The commands come from a file. So a flag is passed on only if it can name no program to run, no
library to load and no file to write.
"""

import re

_WORD = r"[\w+.,=-]+"
_HARMLESS = re.compile(
    r"-O\w*|-ansi|-pthreads?|-undef|-trigraphs|-nostdinc(?:\+\+)?|-no(?:stdlib|builtin)inc"
    rf"|-(?:std|stdlib|-target|arch)={_WORD}|-m(?!llvm|odule){_WORD}|-f[\w+-]+"
    r"|-f(?:(?:no-)?sanitize|abi-version|cf-protection|openmp|openmp-version|gnuc-version|fp-model"
    rf"|ms-compatibility-version|msc-version|aligned-new|(?:wide-)?exec-charset|objc-runtime)={_WORD}"
    r"|--(?:sysroot|gcc-toolchain|gcc-install-dir)=/.*|-isysroot/.*"
)
# Each would pass for a harmless -f flag, and changes what the compiler does with its input.
_NEVER_PASSED = re.compile(
    r"-f(?:plugin|pass-plugin|preprocessed|directives-only|rewrite|input-charset|keep-system"
    r"|minimize-whitespace|use-line-directives|debug-cpp|no-integrated|compare-debug|self-test"
    r"|modules(?!-ts$)|cxx-modules).*"
)
_WITHOUT_EFFECT = re.compile(
    r"-[cSwvsHPC]|-pipe|-W.*|-g(?!cc-).*|-M.*|-[lL].+|-pedantic.*|-Qunused-arguments|-p|-pg"
    r"|--coverage|-shared.*|-static.*|-rdynamic|-(?:no-)?pie|-no(?:stdlib|startfiles|defaultlibs)"
    r"|-emit-(?:pch|llvm|obj)|-save-temps.*|-(?:no-)?canonical-prefixes|--param=.*|--precompile"
    r"|--write-(?:user-)?dependencies|--(?:rtlib|unwindlib)=.*|-(?:rtlib|unwindlib)=.*"
    r"|-f(?:no-)?(?:diagnostics|color-diagnostics|ansi-escape|message-length|lto|use-ld|profile"
    r"|coverage|test-coverage|time-|dump-|save-|syntax-only|stack-usage|callgraph|opt-info|deps-"
    r"|random-seed|pch-|visibility|template-|constexpr-|max-errors|error-limit|macro-backtrace"
    r"|bracket-depth|(?:debug|file|macro)-(?:prefix-map|compilation-dir)|debug-(?!cpp)|align-"
    r"|tls-model|trivial-auto-var-init|zero-call-used-regs|strict-flex-arrays|fp-contract"
    r"|excess-precision|sanitize-|crash-diagnostics|(?:prebuilt-|implicit-)module|module-|canonical-system"
    r"|inline-limit|patchable-function|vect-cost|track-macro).*"
)


def is_harmless(flag: str) -> bool:
    return bool(_HARMLESS.fullmatch(flag)) and not (
        _NEVER_PASSED.fullmatch(flag) or is_without_effect(flag)
    )


def is_without_effect(flag: str) -> bool:
    """Whether the flag changes no macro and no folder of the search."""
    return bool(_WITHOUT_EFFECT.fullmatch(flag))
