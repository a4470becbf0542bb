fn main() -> std::process::ExitCode {
    classwalk::cli::main()
}
