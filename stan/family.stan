/* Every model beyond m_0, as parts that the data switch on: stated beliefs, utility of money,
   ambiguity, conditions, subjects, and the adjustments for lapses, position and repeats.
   A part that is off has parameters of size 0.

   An item is an alternative as one subject meets it in one condition. The items with inferred
   beliefs come first, then those with stated beliefs. */
functions {
  #include functions/choice.stan
  #include functions/priors.stan
  #include functions/ragged.stan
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
  vector[A] alpha_risky;                 // 1 for stated beliefs
  vector[A] alpha_size;                  // menu size less its mean
  vector[2] alpha_prior;
  int<lower=0, upper=2> risky;           // omega is alpha, is free, or is kappa * alpha
  vector[2] risky_prior;
  int<lower=0, upper=1> by_size;
  real size_scale;

  // Regression of log alpha on conditions.
  int<lower=0> G;                        // coefficients, the intercept first; 0 for one condition
  matrix[C, G] X;
  vector[G] gamma_mean;
  vector[G] gamma_scale;
  real sigma_scale;
  vector[C] cell_guess;
  vector[C] cell_noise;

  // Utility: see utility_curves.
  int<lower=1, upper=4> family;
  int<lower=0, upper=1> loss_averse;
  int<lower=0> U;                        // traits
  vector[K] prize;
  vector[K] prize_sign;
  vector[K] log_size;
  matrix[family == 1 ? K - 2 : 0, K - 1] delta_contrasts;
  real<lower=0> concentration;
  vector[U] trait_mean;
  vector[U] trait_scale;

  // Subjects, who differ in log alpha and in the utility traits.
  int<lower=0> P;                        // 0 when pooled
  matrix[P, C] subject_share;            // how each one's choices divide among the conditions
  vector[1 + U] subject_scale;
  array[1 + U] vector[P] subject_guess;
  array[1 + U] vector[P] subject_noise;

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
  int<lower=0, upper=1> ambiguous;
  vector[ambiguous * V] branch_width;    // best case less worst case
  array[ambiguous * V] int branch_condition;
  real ambiguity_scale;

  // Adjustments. The chosen option then comes first in each menu.
  int<lower=0, upper=1> adjusted;
  int<lower=0, upper=1> lapses;
  vector[2] lapse_prior;                 // b, if lapses are slight and if marked
  int<lower=0> W;                        // positions with an effect
  matrix[max(W - 1, 0), W] position_contrasts;
  vector[2] position_scale;
  array[W > 0 ? N - M : 0] int rival_places;  // chosen and rival position, among all such pairs
  int<lower=0> Y;                        // pairs
  array[Y] int chosen_place;             // in the conditions' effects, stacked after a 0
  array[Y] int rival_place;
  array[adjusted * (N - M)] int rival_of;  // the chosen item in each rival's menu
  int<lower=0, upper=1> repeats;
  vector[2] repeat_prior;
  int<lower=0> E;                        // kinds of answer
  array[adjusted * M] int menu_kind;
  array[E] int kind_condition;
  vector[E] kind_chance;                 // 1 / menu size
  vector[E] kind_repeated;               // 1 if the problem was answered before
  vector[E] kind_same;                   // 1 if this is the first answer again
}
transformed data {
  int curves = max(P, 1);
  int I_stated = I - I_inferred;
}
parameters {
  vector[C] cell_steps;
  vector[G] gamma;
  vector<lower=0>[G > 0] sigma;
  vector[risky > 0] log_risky;
  vector[by_size] size_slope;
  vector[U] trait;
  vector<lower=0>[P > 0 ? 1 + U : 0] subject_sd;
  array[P > 0 ? 1 + U : 0] vector[P] subject_steps;
  array[B] matrix[Q, J] z_steps;
  vector[ambiguous * C] ambiguity;
  vector<lower=0, upper=1>[lapses * C] lapse;
  matrix[max(W - 1, 0), C] position_steps;
  vector<lower=0, upper=1>[repeats * C] repetition;
}
transformed parameters {
  vector[C] log_alpha = cell_steps;
  matrix[P, 1 + U] subject_effect;
  array[B] matrix[Q, J] z;
  matrix[J, K] T;
  real log_jacobian = 0;
  vector[K] upsilon = utility_curves(to_matrix(trait, 1, U), family, prize, prize_sign, log_size,
                                     loss_averse, delta_contrasts)[:, 1];
  if (G > 0) {
    vector[C] level = X * gamma;
    vector[C] share = pull(sigma[1], cell_noise);
    log_alpha = level + effect_from_steps(cell_steps, level, cell_guess, cell_noise, share);
    log_jacobian += sum(log(share)) / 2;
  }
  if (P > 0) {
    for (t in 1:(1 + U)) {
      vector[P] share = pull(subject_sd[t], subject_noise[t]);
      // Inferred beliefs can absorb a change in the level, so the choices then fix the effect itself.
      vector[P] level = rep_vector(0, P);
      if (B == 0 && t == 1) {
        level = subject_share * log_alpha;
      } else if (B == 0) {
        level = rep_vector(trait[t - 1], P);
      }
      subject_effect[:, t] = effect_from_steps(subject_steps[t], level, subject_guess[t], subject_noise[t], share);
      log_jacobian += sum(log(share)) / 2;
    }
  }
  if (B > 0) {
    real spread = utility_spread(upsilon, H);
    T = contrasts_along(upsilon, spread, H);
    for (b in 1:B) {
      real g = gain(exp(log_alpha[b]), spread, pilot_sharpness[b], pilot_power[b]);
      vector[Q] variance = relative_variance(g, information[b]);
      matrix[Q, J] steps = z_steps[b];
      z[b] = z_from_steps(steps, g, variance, F[b], T, upsilon, spread,
                          pilot_z[b], firmness[b], newton_step[b], newton_offset[b], large);
      log_jacobian += sum(log(variance)) / 2;
    }
  }
}
model {
  target += log_jacobian;

  // Sensitivity.
  vector[A] log_sensitivity = log_alpha[alpha_condition];
  if (G > 0) {
    gamma ~ normal(gamma_mean, gamma_scale);
    sigma ~ normal(0, sigma_scale);
    log_alpha ~ normal(X * gamma, sigma[1]);
  } else {
    log_alpha ~ normal(alpha_prior[1], alpha_prior[2]);
  }
  if (risky > 0) {
    log_risky ~ normal(risky_prior[1], risky_prior[2]);
    if (risky == 1) {
      log_sensitivity = log_sensitivity .* (1 - alpha_risky);
    }
    log_sensitivity += log_risky[1] * alpha_risky;
  }
  if (by_size) {
    size_slope ~ normal(0, size_scale);
    log_sensitivity += size_slope[1] * alpha_size;
  }

  // Utility.
  matrix[K, curves] utility = rep_matrix(upsilon, curves);
  if (family == 1) {
    // delta ~ Dirichlet, with the Jacobian of its contrasts.
    if (U > 0) {
      target += concentration * sum(log_softmax(delta_contrasts' * trait));
    }
  } else if (U > 0) {
    trait ~ normal(trait_mean, trait_scale);
  }
  if (P > 0) {
    target += sum(log(subject_sd)) - dot_self(subject_sd ./ subject_scale) / 2;  // Rayleigh
    for (t in 1:(1 + U)) {
      subject_effect[:, t] ~ normal(0, subject_sd[t]);
    }
    log_sensitivity += subject_effect[alpha_subject, 1];
    if (U > 0) {
      matrix[P, U] own = rep_matrix(trait', P) + subject_effect[:, 2:(1 + U)];
      utility = utility_curves(own, family, prize, prize_sign, log_size, loss_averse, delta_contrasts);
    }
  }

  // Expected utility.
  vector[I] eta;
  if (B > 0) {
    matrix[B * R, K] logits;
    for (b in 1:B) {
      to_vector(z[b]) ~ std_normal();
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
    if (ambiguous) {
      ambiguity ~ normal(0, ambiguity_scale);
      belief -= ambiguity[branch_condition] .* (branch_width / 2);
    }
    vector[K * curves] stacked = to_vector(utility);
    eta[(I_inferred + 1):I] = ragged_products(belief, stacked, branch_utility, branching);
  }

  // Choice.
  vector[I] value = exp(log_sensitivity)[item_alpha] .* eta;
  if (adjusted) {
    vector[N - M] lead = value[option[(M + 1):N]] - value[rival_of];  // of each rival over the chosen
    // P(answer) = deliberate * softmax + regardless
    vector[E] deliberate = rep_vector(1, E);
    vector[E] regardless = rep_vector(0, E);
    if (lapses) {
      target += either_beta(lapse, lapse_prior[1], lapse_prior[2]);
      deliberate = 1 - lapse[kind_condition];
      regardless = lapse[kind_condition] .* kind_chance;
    }
    if (W > 0) {
      vector[1 + W * C] effect = append_row(0, to_vector(position_contrasts' * position_steps));
      vector[(W - 1) * C] steps = to_vector(position_steps);
      target += either_normal(steps, position_scale[1], position_scale[2]);
      lead += (effect[rival_place] - effect[chosen_place])[rival_places];
    }
    if (repeats) {
      vector[E] copying = repetition[kind_condition] .* kind_repeated;
      repetition ~ beta(repeat_prior[1], repeat_prior[2]);
      deliberate = deliberate .* (1 - copying);
      regardless = regardless .* (1 - copying) + copying .* kind_same;
    }
    // exp(min(lead, 600)): beyond that the chosen option's softmax is 0 to every digit, and exp overflows.
    vector[N - M] excess = lead - 600;
    vector[N - M] odds = exp(lead - (excess + abs(excess)) / 2);
    vector[M] against = 1 + ragged_sums(odds, reaching[2:S]);
    target += dot_product(asked, log(deliberate[menu_kind] ./ against + regardless[menu_kind]));
  } else {
    target += softmax_choices(value, wins, option, reaching, asked);
  }
}
