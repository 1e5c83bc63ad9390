//! Compilers and formatters, as far as it matters where they write.

use crate::context::Context;
use crate::files;
use crate::files::WriteMode;
use crate::lang::shell;
use crate::programs::table::Behaviour::*;
use crate::programs::table::{Program, program, run_generic};
use crate::programs::{Args, Invocation, Syntax};
use crate::value::{holes, sym};

const OUTPUTS: &str = "-o -outfile -outFile -outdir -outDir -out-dir -coverprofile";
const FORMATTER_OPTIONS: &str = "-c -l --config --config-path --ignore-path --plugin --exclude \
     --extend-exclude --line-length --cache-location --cache-dir --settings-path \
     --stdin-filename --stdin-filepath --rulesdir";

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    program("cc c++ gcc gcc-* g++ g++-* clang clang++ gfortran nvcc rustc swiftc ghc ld tsc \
         esbuild", &[("", Custom(write_outputs))])
        .syntax(Syntax::Go).takes_value(OUTPUTS),
    program("javac kotlinc scalac", &[("", Build("-d"))]).syntax(Syntax::Go),
    program("cmake", &[("", Build("-B --prefix --install-prefix DESTDIR"))]).previews("-N"),
    program("swift zig", &[("build", Build("-p --prefix --build-path --scratch-path"))]),
    program("xcodebuild", &[("", Build("-derivedDataPath -archivePath -exportPath"))])
        .syntax(Syntax::Go),
    program("vite astro parcel ng tsup babel swc",
        &[("", Build("--outDir --out-dir --dist-dir --output-path --out-file"))]),
    program("webpack rollup", &[("", Build("-o --output-path --file --dir"))]),
    program("hugo jekyll mdbook", &[("", Build("-d --destination --dest-dir"))]),
    program("pyinstaller", &[("", Build("--distpath --workpath"))]),
    program("prettier", &[("-w|--write", Custom(edit_operands))])
        .takes_value("--config --ignore-path --plugin --cache-location"),
    program("eslint stylelint biome oxlint", &[("--fix|--write|--apply", Custom(edit_operands))])
        .takes_value(FORMATTER_OPTIONS),
    program("black isort rustfmt", &[("", Custom(edit_operands))]).takes_value(FORMATTER_OPTIONS)
        .previews("--check --check-only --diff"),
    program("ruff", &[("format", Custom(edit_operands)), ("--fix", Custom(edit_operands))])
        .takes_value(FORMATTER_OPTIONS).previews("--check --diff"),
    program("gofmt gofumpt goimports shfmt", &[("-w", Custom(edit_operands))]).syntax(Syntax::Go)
        .takes_value("-r -i -local"),
    program("clang-format autopep8 yapf", &[("-i|-in-place", Custom(edit_operands))])
        .syntax(Syntax::Go).takes_value("-style"),
];

pub fn write_outputs(cx: &mut Context, call: &Invocation, args: &Args) {
    shell::subshell(cx, |cx| write_each(cx, args));
    run_generic(cx, call);
}

fn write_each(cx: &mut Context, args: &Args) {
    for folder in args.values("-C") {
        shell::enter(cx, folder);
    }
    for output in args
        .values(OUTPUTS)
        .into_iter()
        .filter(|output| *output != "-")
    {
        let is_file = args.value("-o") == Some(output)
            && !output.ends_with('/')
            && !files::is_folder_at(cx, output);
        if is_file {
            // The zero byte marks it as a compiled program, whose text is not followed when it is
            // run.
            files::write(cx, output, WriteMode::Replace, &sym!["\0", holes::OUTPUT]);
        } else {
            files::build_into(cx, output);
        }
    }
}

fn edit_operands(cx: &mut Context, call: &Invocation, args: &Args) {
    for path in args.operands.iter().filter(|path| *path != "-") {
        files::edit(cx, path);
    }
    run_generic(cx, call);
}
