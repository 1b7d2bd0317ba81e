/* Utility is measured in the range from the worst prize of the item's menu or condition to the best. */
data {
  array[I] int item_worst;               // in the subjects' utilities, stacked
  array[I] int item_best;
}
value {
  vector[K * curves] every_utility = to_vector(utility);
  value = value ./ (every_utility[item_best] - every_utility[item_worst]);
}
