/* The population of subjects, with the subjects integrated out.

   Given the population's means and sds, subjects are independent. Each one's likelihood is then an average
   over points that were drawn from that subject's posterior under a reference population: the mean of
   (population density / reference density). Points are in the reference's own units, so it is N(0, 1).

   model/stan/source.py puts each mean's prior at `// parts:`. */
functions {
  #include functions/priors.stan
}
data {
  int<lower=1> D;                        // things that subjects differ in
  int<lower=2> P;                        // subjects
  int<lower=1> M;                        // points for each
  int<lower=D> N;                        // means: one for each, or in a joint fit each condition's or term's
  array[N] int moved;                    // the thing that each moves, by a weight for each subject
  matrix[N, N] overlap;                  // mean products of those weights, for means that move the same thing
  matrix[P * M, N + D] moments;          // each point times those weights, and its square; all subjects' first...
  vector[2 * (N + D)] correction;        // for what these few points miss of all that were drawn
  vector[N + D] reach;
  real finest;                           // the points cannot resolve a narrower population,
  vector[N] lowest;                      // or a lower one
  real sharpness;
  vector[N] reference_mean;
  vector[D] reference_sd;
  vector[D] subject_scale;
  vector[D] subject_degrees;
  vector[N + D] centre;                  // of the means and log sds, roughly
  matrix[N + D, N + D] axes;
  int<lower=0> G;                        // coefficients of log alpha, which come first
  vector[G] gamma_mean;
  vector[G] gamma_scale;
  // parts: data
}
transformed data {
  vector[M] ones = rep_vector(1, M);
}
parameters {
  vector[N + D] steps;
}
transformed parameters {
  vector[N + D] population = centre + axes * steps;
}
model {
  vector[N] trait = population[1:N];
  vector[D] log_sd = population[(N + 1):(N + D)];
  vector[D] subject_sd = exp(log_sd);
  // parts: priors
  if (G > 0) {
    trait[1:G] ~ normal(gamma_mean, gamma_scale);
  }
  target += sum(log_sd) + dot_product(subject_degrees - 1, log_sd - square(subject_sd ./ subject_scale) / 2);  // chi

  // The log ratio of two normal densities is linear in the point and its square.
  vector[N] shift = lowest + log1p_exp(sharpness * ((trait - reference_mean) ./ reference_sd[moved] - lowest)) / sharpness;
  vector[D] precision = inv_sqrt(square(square(subject_sd ./ reference_sd)) + finest^4);
  vector[N] pulled = shift .* precision[moved];
  vector[N + D] slope = append_row(pulled, (1 - precision) / 2);
  real constant = -dot_product(shift, overlap * pulled) / 2 + sum(log(precision)) / 2;
  matrix[P, M] ratio = to_matrix(exp(moments * slope + constant), P, M);
  target += sum(log(ratio * ones));
  vector[N + D] bounded = tanh((population - centre) ./ reach);
  target += dot_product(correction, append_row(bounded, square(bounded)));
}
