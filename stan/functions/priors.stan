/* Even mixtures of a prior for a slight fault and one for a marked fault, up to a constant. */

/* beta(1, slight) or beta(1, marked). */
real either_beta(vector rate, real slight, real marked) {
  vector[rows(rate)] rest = log1m(rate);
  return sum((marked - 1) * rest + log1p_exp(log(slight / marked) + (slight - marked) * rest));
}

/* normal(0, slight) or normal(0, marked). */
real either_normal(vector effect, real slight, real marked) {
  vector[rows(effect)] fall = square(effect) / (2 * square(marked));
  return sum(log1p_exp(log(marked / slight) - (square(marked / slight) - 1) * fall) - fall);
}
