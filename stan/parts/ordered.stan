/* Utility rises by a free step from each consequence to the next. */
data {
  matrix[K - 2, K - 1] delta_contrasts;
  row_vector[K] around_nothing;          // interpolates the worth of a prize of 0
}
utility {
  matrix[K - 1, n] rise = exp((delta_free * delta_contrasts)');
  worth[1] = rep_row_vector(0, n);
  for (k in 2:K) {
    worth[k] = worth[k - 1] + rise[k - 1];
  }
  if (prize[1] < 0) {
    worth -= rep_matrix(around_nothing * worth, K);
  }
}
