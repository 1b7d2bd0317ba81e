/* Log prior densities of parameters on their unbounded scales, up to a constant. `given` holds the
   prior's own numbers. Each class in model/priors.py names its function here. */

/* Also of the log of a lognormal. */
real normal_prior(vector x, vector given) {
  return -dot_self((x - given[1]) / given[2]) / 2;
}

/* Of the logit of a rate. */
real beta_prior(vector x, vector given) {
  return sum(given[1] * x - (given[1] + given[2]) * log1p_exp(x));
}

/* Mixtures of a prior for a fault that is all but absent, and one for a fault that is present. The last
   number given is the log ratio of their weights, normalising constants included. */
real either_normal_prior(vector x, vector given) {
  vector[rows(x)] absent = given[5] - square((x - given[1]) / given[2]) / 2;
  vector[rows(x)] present = -square((x - given[3]) / given[4]) / 2;
  return sum(present + log1p_exp(absent - present));
}

real either_beta_prior(vector x, vector given) {
  vector[rows(x)] rest = log1p_exp(x);
  vector[rows(x)] absent = given[5] + given[1] * x - (given[1] + given[2]) * rest;
  vector[rows(x)] present = given[3] * x - (given[3] + given[4]) * rest;
  return sum(present + log1p_exp(absent - present));
}

/* Of the contrasts of a simplex's logs. The concentration is given first, and then those contrasts. */
real dirichlet_prior(vector x, vector given) {
  int n = rows(x);
  return given[1] * sum(log_softmax(to_matrix(given[2:(1 + n * (n + 1))], n + 1, n) * x));
}
