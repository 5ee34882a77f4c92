# Writes the ANCOVA of each design in the CSV file that the argument names, and its estimated marginal means and
# pairwise contrasts for `group`, to files beside the design's data.
suppressMessages({
  library(afex)
  library(emmeans)
})
split_names <- function(text) if (text == "") NULL else strsplit(text, ",")[[1]]
write_exactly <- function(table, path) {
  write.csv(format.data.frame(as.data.frame(table), digits = 17, trim = TRUE), path)
}

designs <- read.csv(commandArgs(TRUE), colClasses = "character")
for (i in seq_len(nrow(designs))) {
  design <- designs[i, ]
  data <- read.csv(design$file, stringsAsFactors = TRUE)
  covariates <- split_names(design$covariates)
  for (name in covariates) data[[name]] <- data[[name]] - mean(data[[name]])
  fit <- suppressMessages(aov_ez("subject", "value", data, between = split_names(design$between),
                                 within = split_names(design$within), covariate = covariates, factorize = FALSE))
  get_table <- function(...) suppressWarnings(anova(fit, ...))
  plain <- get_table(correction = "none", es = "pes")
  write_exactly(data.frame(df1 = plain$`num Df`, df2 = plain$`den Df`, F = plain$F, p = plain$`Pr(>F)`,
                           partial_eta2 = plain$pes, generalised_eta2 = get_table(es = "ges")$ges,
                           gg_p = get_table(correction = "GG")$`Pr(>F)`, hf_p = get_table(correction = "HF")$`Pr(>F)`,
                           row.names = rownames(plain)), paste0(design$file, ".anova"))
  if (design$between == "") next
  write_exactly(suppressMessages(emmeans(fit, split_names(design$means))), paste0(design$file, ".means"))
  write_exactly(suppressMessages(pairs(emmeans(fit, "group"), adjust = "none")), paste0(design$file, ".pairs"))
}
