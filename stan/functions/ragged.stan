/* The sum of each of some ragged rows. They are sorted from longest to shortest, `term` lists every
   first entry, then every second, and so on, and reaching[s] rows have an entry s. */
vector ragged_sums(vector term, array[] int reaching) {
  vector[reaching[1]] total = term[1:reaching[1]];
  int done = reaching[1];
  for (s in 2:size(reaching)) {
    total[1:reaching[s]] += term[(done + 1):(done + reaching[s])];
    done += reaching[s];
  }
  return total;
}

/* ragged_sums(weight .* source[index], reaching), without the copies that large data would pay for. */
vector ragged_products(vector weight, vector source, array[] int index, array[] int reaching) {
  vector[reaching[1]] total = weight[1:reaching[1]] .* source[index[1:reaching[1]]];
  int done = reaching[1];
  for (s in 2:size(reaching)) {
    int n = reaching[s];
    total[1:n] += weight[(done + 1):(done + n)] .* source[index[(done + 1):(done + n)]];
    done += n;
  }
  return total;
}
