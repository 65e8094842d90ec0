//! libFuzzer's command line: `-flag=value`, and the files and folders of inputs.

/// These steer the making of new inputs, or what libFuzzer prints and saves. A replay is the same without them.
const WITHOUT_EFFECT: &str = "artifact_prefix close_fd_mask create_missing_dirs cross_over detect_leaks dict entropic \
    error_exitcode exact_artifact_path handle_abrt handle_bus handle_fpe handle_ill handle_int handle_segv handle_term \
    handle_usr1 handle_usr2 handle_xfsz keep_seed len_control malloc_limit_mb mutate_depth only_ascii prefer_small \
    print_corpus_stats print_coverage print_final_stats print_funcs print_pcs reduce_inputs reload report_slow_units \
    rss_limit_mb seed shrink shuffle timeout timeout_exitcode use_cmp use_counters use_memmem use_value_profile verbosity";

/// What the arguments ask for.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Request {
    pub paths: Vec<Vec<u8>>,
    /// Each input is cut to this many bytes.
    pub longest: u64,
    /// Whether libFuzzer would go on to make inputs of its own.
    pub wants_new_inputs: bool,
}

impl Request {
    /// The error says why llvet cannot do what the arguments ask.
    pub fn parse(words: &[Vec<u8>]) -> Result<Self, String> {
        let mut request = Self { paths: Vec::new(), longest: u64::MAX, wants_new_inputs: false };
        // libFuzzer leaves flags with two dashes to the harness.
        for word in words.iter().filter(|word| !word.starts_with(b"--")) {
            let Some(flag) = word.strip_prefix(b"-").map(String::from_utf8_lossy) else {
                request.paths.push(word.clone());
                continue;
            };
            let Some((name, value)) = flag.split_once('=') else {
                return Err(format!("libFuzzer's flags are written `-flag=value`, and `-{flag}` is not"));
            };
            let number = || value.parse::<i64>().map_err(|_| format!("`-{name}` needs a number, and gets `{value}`"));
            match name {
                "ignore_remaining_args" if number()? != 0 => break,
                "max_len" => request.longest = number()?.try_into().ok().filter(|&it| it > 0).unwrap_or(u64::MAX),
                "runs" | "max_total_time" => request.wants_new_inputs |= number()? != 0,
                _ if value == "0" || WITHOUT_EFFECT.split_ascii_whitespace().any(|known| known == name) => {}
                _ => return Err(format!("llvet only runs a fuzz harness on given inputs, so it has no `-{name}`")),
            }
        }
        if request.paths.is_empty() {
            return Err(
                "this is a fuzz harness with no `main`; give it the files or folders of its inputs as arguments \
                        (after `--`, for `llvet run`)"
                    .to_owned(),
            );
        }
        Ok(request)
    }
}
