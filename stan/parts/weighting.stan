/* Each branch weighs w(the chance of it or a more extreme prize) - w(the chance of a more extreme one). */
data {
  int<lower=1> levels;                   // distinct cumulative chances between 0 and 1, for each unit
  vector[levels] log_surprise;           // log(-log(chance))
  array[levels] int level_unit;
  array[V] int level_before;             // in the levels, stacked after those of 0 and 1
  array[V] int level_reached;
  int<lower=0, upper=1> has_losses;
}
beliefs {
  vector[2 + levels] weighted = append_row([0, 1]', exp(-exp(weighting[level_unit] .* log_surprise)));
  belief = weighted[level_reached] - weighted[level_before];
  if (has_losses) {
    utility -= rep_matrix(utility_of_nothing, K);  // so that weight which no branch has counts for nothing
  }
}
