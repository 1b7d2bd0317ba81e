/* The frame of every model beyond m_0. A line such as `// parts: data` is where model/stan/source.py puts
   that block of each of the model's parts, from the files in parts/. It also declares the parts' parameters,
   under their own names, and adds their priors.

   The data switch on the rest: inferred and stated beliefs, a regression on conditions, and subjects.
   What is off has size 0.

   An item is an alternative as one subject meets it in one condition. The items with inferred
   beliefs come first, then those with stated beliefs. */
functions {
  #include functions/ragged.stan
  #include functions/choice.stan
  #include functions/priors.stan
  #include functions/utility.stan
  #include functions/beliefs.stan
  #include functions/coordinates.stan
}
data {
  #include data/menus.stan
  #include data/features.stan

  // Sensitivity: one for each distinct condition, subject, kind of belief and menu size.
  int<lower=1> C;                        // conditions
  int<lower=1> A;
  array[I] int item_alpha;
  array[A] int alpha_condition;
  array[A] int alpha_subject;
  vector[2] alpha_prior;

  // Regression of log alpha. A formula for another parameter comes with that parameter's part.
  int<lower=0> G;                        // coefficients, the intercept first; 0 for one condition
  matrix[C, G] X;
  int<lower=0, upper=1> scattered;       // whether conditions depart from it, with sd sigma
  int<lower=0, upper=1> by_subject;      // whether it has covariates of subjects
  matrix[by_subject * A, G] alpha_departure;  // of a subject's covariates from their condition's
  vector[G] gamma_mean;
  vector[G] gamma_scale;
  real sigma_scale;
  vector[C] cell_guess;
  vector[C] cell_noise;

  // Utility. Its traits are its parameters on their unbounded scales.
  int<lower=0> U;
  vector[K] prize;                       // in units of the prize range

  // Subjects, who differ in log alpha, in the utility traits, and perhaps in the adjustments.
  int<lower=1> D;
  int<lower=1> units;                    // with adjustments of their own: conditions, or choosers
  int<lower=1> curves;                   // choosers: subjects or, if a formula moves them, each in each condition
  array[curves] int chooser_condition;
  array[curves] int chooser_subject;
  int<lower=0> P;                        // 0 when pooled
  matrix[P, C] subject_share;            // how each one's choices divide among the conditions
  matrix[by_subject * P, G] subject_departure;
  vector[D] subject_scale;
  vector[D] subject_degrees;
  array[D] vector[P] subject_guess;
  array[D] vector[P] subject_noise;

  // Items with inferred beliefs.
  int<lower=0> I_inferred;
  array[I_inferred] int item_row;        // in the conditions' features, stacked
  array[P > 0 ? I_inferred : 0] int item_subject;

  // Items with stated beliefs: every item's first branch, then every second branch, and so on.
  int<lower=0> L;                        // branches in the longest lottery
  array[L] int branching;                // items that have a branch l
  int<lower=0> V;
  array[V] int branch_utility;           // in the subjects' utilities, stacked
  vector[V] branch_centre;

  // parts: data
}
transformed data {
  int I_stated = I - I_inferred;
}
parameters {
  vector[G == 0 || scattered ? C : 0] cell_steps;
  vector[G] gamma;
  vector<lower=0>[scattered] sigma;
  vector[U] trait;
  vector<lower=0>[P > 0 ? D : 0] subject_sd;
  array[P > 0 ? D : 0] vector[P] subject_steps;
  array[B] matrix[Q, J] z_steps;
  // parts: parameters
  // parts: slopes
}
transformed parameters {
  vector[C] log_alpha;
  matrix[P, D] subject_effect;
  array[B] matrix[Q, J] z;
  matrix[J, K] T;
  array[saturated * B] vector[R] solved_eta;
  real log_jacobian = 0;
  vector[K] upsilon;
  real nothing;                          // the utility of a prize of 0
  {
    int n = 1;
    matrix[n, U] traits = to_matrix(trait, 1, U);
    matrix[K, n] worth;
    // parts: utility
    upsilon = unit_range(worth)[:, 1];
    nothing = worth[1, 1] / (worth[1, 1] - worth[K, 1]);
  }
  if (G == 0) {
    log_alpha = cell_steps;
  } else if (!scattered) {
    log_alpha = X * gamma;
  } else {
    vector[C] level = X * gamma;
    vector[C] share = pull(sigma[1], cell_noise);
    log_alpha = level + effect_from_steps(cell_steps, level, cell_guess, cell_noise, share);
    log_jacobian += sum(log(share)) / 2;
  }
  if (P > 0) {
    for (t in 1:D) {
      vector[P] share = pull(subject_sd[t], subject_noise[t]);
      // Inferred beliefs can absorb a change in the level, so the choices then fix the effect itself.
      vector[P] level = rep_vector(0, P);
      if (B == 0 && t == 1) {
        level = subject_share * log_alpha;
        if (by_subject) {
          level += subject_departure * gamma;
        }
      } else if (B == 0 && t <= 1 + U) {
        level = rep_vector(trait[t - 1], P);
        // parts: level
      }
      subject_effect[:, t] = effect_from_steps(subject_steps[t], level, subject_guess[t], subject_noise[t], share);
      log_jacobian += sum(log(share)) / 2;
    }
  }
  if (B > 0) {
    vector[B] alpha = exp(log_alpha);
    #include blocks/beliefs.stan
  }
}
model {
  target += log_jacobian;
  // parts: priors

  // Sensitivity.
  vector[A] log_sensitivity = log_alpha[alpha_condition];
  if (G > 0) {
    gamma ~ normal(gamma_mean, gamma_scale);
  } else {
    log_alpha ~ normal(alpha_prior[1], alpha_prior[2]);
  }
  if (scattered) {
    sigma ~ normal(0, sigma_scale);
    log_alpha ~ normal(X * gamma, sigma[1]);
  }
  if (by_subject) {
    log_sensitivity += alpha_departure * gamma;
  }
  // parts: sensitivity

  // Utility.
  matrix[K, curves] utility = rep_matrix(upsilon, curves);
  row_vector[curves] utility_of_nothing = rep_row_vector(nothing, curves);
  if (P > 0) {
    target += dot_product(subject_degrees - 1, log(subject_sd) - square(subject_sd ./ subject_scale) / 2);  // chi
    for (t in 1:D) {
      subject_effect[:, t] ~ normal(0, subject_sd[t]);
    }
    log_sensitivity += subject_effect[alpha_subject, 1];
  }
  if (U > 0 && curves > 1) {
    int n = curves;
    matrix[n, U] traits = rep_matrix(trait', n);
    if (P > 0) {
      traits += subject_effect[chooser_subject, 2:(1 + U)];
    }
    // parts: traits
    matrix[K, n] worth;
    // parts: utility
    utility = unit_range(worth);
    utility_of_nothing = worth[1] ./ (worth[1] - worth[K]);
  }

  // Expected utility.
  vector[I] eta;
  for (b in 1:B) {
    to_vector(z[b]) ~ std_normal();
  }
  if (saturated && Q == R && P == 0) {
    vector[B * R] stacked;
    for (b in 1:B) {
      stacked[((b - 1) * R + 1):(b * R)] = solved_eta[b];
    }
    eta[1:I_inferred] = stacked[item_row];
  } else if (B > 0) {
    matrix[B * R, K] logits;
    for (b in 1:B) {
      matrix[Q, J] own = z[b];
      logits[((b - 1) * R + 1):(b * R)] = logits_of(F[b], own, T);
    }
    if (P > 0) {
      matrix[B * R, K] weight = belief_weights(logits, large);
      vector[B * R] total = weight * rep_vector(1, K);
      vector[I_inferred] weighted = weight[item_row, K];
      for (k in 2:(K - 1)) {
        weighted += weight[item_row, k] .* utility[k, item_subject]';
      }
      eta[1:I_inferred] = weighted ./ total[item_row];
    } else {
      eta[1:I_inferred] = expected_utility(logits, upsilon, large)[item_row];
    }
  }
  if (I_stated > 0) {
    vector[V] belief = branch_centre;
    // parts: beliefs
    vector[K * curves] stacked = to_vector(utility);
    eta[(I_inferred + 1):I] = ragged_products(belief, stacked, branch_utility, branching);
  }

  // Choice.
  vector[I] value = exp(log_sensitivity)[item_alpha] .* eta;
  // parts: value
  // parts: likelihood
}
